#include "backends/platform/linux/accounts.h"
#include "backends/platform/system_files.h"
#include "render/doctor/linux/checks.h"

#include <format>

// Device nodes that this process may not open. Nodes with one remedy share one piece of advice.

namespace tintype::doctor {
namespace {

using Perms = std::filesystem::perms;

struct ClosedNode {
    std::filesystem::path path;
    Urgency urgency;
    accounts::Group owner = accounts::group_of(path);
    Perms mode = std::filesystem::status(path).permissions();

    /// Whether no ordinary group opens it.
    bool needs_rule() const {
        constexpr Perms wanted = Perms::group_read | Perms::group_write;
        return owner.id == 0 || (mode & wanted) != wanted;
    }

    /// The group that opens it, once it has its rule.
    accounts::Group key() const {
        if (owner.id != 0)
            return owner;
        return accounts::group_named("render").value_or(
            accounts::group_named("video").value_or(accounts::Group{.name = "render"}));
    }
};
using ClosedNodes = std::vector<ClosedNode>;

std::string name_of(const accounts::Group& group) {
    return group.name.empty() ? std::to_string(group.id) : group.name;
}

std::vector<std::string> distinct(const ClosedNodes& nodes, std::string (*text_of)(const ClosedNode&)) {
    std::vector<std::string> texts;
    for (const ClosedNode& node : nodes)
        if (std::string text = text_of(node); std::ranges::count(texts, text) == 0)
            texts.push_back(std::move(text));
    return texts;
}

std::string no_permission(const ClosedNodes& nodes) {
    return std::format("You have no permission to open {}.",
                       listed(distinct(nodes, [](const ClosedNode& node) { return shown(node.path); })));
}

std::vector<std::string> keys_of(const ClosedNodes& nodes) {
    return distinct(nodes, [](const ClosedNode& node) { return name_of(node.key()); });
}

std::string groups_text(const ClosedNodes& nodes) {
    return "the " + listed(distinct(nodes, [](const ClosedNode& node) { return "group " + name_of(node.key()); }));
}

Advice advise_rule(const ClosedNodes& nodes) {
    const std::vector<std::string> states = distinct(nodes, [](const ClosedNode& node) {
        return std::format("{} (group {}, mode {:04o})", shown(node.path), name_of(node.owner),
                           static_cast<unsigned>(node.mode));
    });
    std::string rules;
    for (const std::string& rule : distinct(nodes, [](const ClosedNode& node) {
             return std::format(R"(KERNEL=="{}", GROUP="{}", MODE="0660")",
                                node.path == amd::compute_node() ? "kfd" : "renderD*", name_of(node.key()));
         }))
        rules += ' ' + shell_word(rule);
    return {std::format("No ordinary group has permission to open {}, so joining one is not enough.", listed(states)),
            std::format("Add a udev rule that gives {} access.", groups_text(nodes)),
            std::format(R"(printf '%s\n'{} | sudo tee -a /etc/udev/rules.d/70-gpu-access.rules && )"
                        "sudo udevadm control --reload && sudo udevadm trigger",
                        rules)};
}

Advice advise_joining(const ClosedNodes& nodes) {
    std::string groups;
    for (const std::string& group : keys_of(nodes))
        groups += (groups.empty() ? "" : ",") + group;
    const std::string user = accounts::user_name();
    return {std::format("{} That takes {}, which you are not in.", no_permission(nodes), groups_text(nodes)),
            std::format("Join {}, then log out and log in again.", groups_text(nodes)),
            std::format("sudo usermod -aG {} {}", shell_word(groups), user.empty() ? "\"$USER\"" : shell_word(user))};
}

Advice advise_login(const ClosedNodes& nodes) {
    return {
        std::format("{} You are in {}, but this login is older than that.", no_permission(nodes), groups_text(nodes)),
        "Log out and log in again. If that does not help, restart the computer."};
}

Advice advise_container(const ClosedNodes& nodes) {
    std::string flags;
    for (const std::string& id : distinct(nodes, [](const ClosedNode& node) { return std::to_string(node.owner.id); }))
        flags += " --group-add " + id;
    return {
        std::format("{} That takes {}, which this container was not given.", no_permission(nodes), groups_text(nodes)),
        std::format("Start the container with{}, or under Podman with --group-add keep-groups.", flags)};
}

Advice advise_policy(const ClosedNodes& nodes) {
    return {std::format("{} You are in {}, so something else forbids it.", no_permission(nodes), groups_text(nodes)),
            "Allow the device in the sandbox, container or security policy that Tintype runs under."};
}

ClosedNodes closed_nodes(const Examination& examination) {
    ClosedNodes nodes;
    const auto consider = [&](const std::filesystem::path& node, Urgency urgency) {
        if (is_present(node) && !amd::may_use(node))
            nodes.push_back({node, urgency});
    };
    if (!examination.hip_cards().empty())
        consider(amd::compute_node(), Urgency::optional);
    // NVIDIA's own driver has other nodes.
    for (const Patient& card : examination.cards)
        if (card.vendor != graphics::Vendor::nvidia &&
            (examination.survey("vulkan") != nullptr || (card.is_amd() && examination.survey("hip") != nullptr)))
            consider(card.render_node, examination.urgency_of_losing(card));
    return nodes;
}

} // namespace

Diagnoses check_access(const Examination& examination) {
    using Advise = Advice (*)(const ClosedNodes&);
    std::vector<std::pair<Advise, ClosedNodes>> remedies;
    const auto add = [&](Advise advise, const ClosedNode& node) {
        const auto found = std::ranges::find(remedies, advise, &std::pair<Advise, ClosedNodes>::first);
        (found != remedies.end() ? *found : remedies.emplace_back(advise, ClosedNodes())).second.push_back(node);
    };
    for (const ClosedNode& node : closed_nodes(examination)) {
        const accounts::Group key = node.key();
        if (node.needs_rule())
            add(advise_rule, node);
        if (!key.in_login && examination.in_container && !node.needs_rule())
            add(advise_container, node);
        else if (!key.in_login)
            add(key.on_file ? advise_login : advise_joining, node);
        else if (!node.needs_rule())
            add(advise_policy, node);
    }

    Diagnoses diagnoses;
    for (const auto& [advise, nodes] : remedies) {
        Advice advice = advise(nodes);
        if (nodes.size() == 1 && nodes.front().path == amd::compute_node())
            advice.problem = sentences({advice.problem, "Only HIP needs it.", examination.meanwhile()});
        diagnoses.push_back({advice, std::ranges::max(nodes, {}, &ClosedNode::urgency).urgency});
    }
    return diagnoses;
}

} // namespace tintype::doctor
