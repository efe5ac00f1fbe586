#include "backends/platform/adapters.h"

#include "backends/platform/linux/sysfs.h"
#include "backends/platform/system_files.h"

#include <algorithm>

namespace tintype::graphics {
namespace {

namespace fs = std::filesystem;

constexpr unsigned display_class = 3;

std::string link_name(const fs::path& link) {
    std::error_code ignored;
    return fs::canonical(link, ignored).filename().string();
}

Adapter adapter_at(const fs::path& folder) {
    std::map<std::string, std::string> event = read_assignments(folder / "uevent");
    Adapter adapter{.vendor = static_cast<Vendor>(read_number(folder / "vendor")),
                    .device_id = static_cast<unsigned>(read_number(folder / "device")),
                    .pci_address = event["PCI_SLOT_NAME"],
                    .kernel_driver = event.contains("DRIVER") ? event["DRIVER"] : link_name(folder / "driver"),
                    .folders = {folder}};
    if (const std::string name = link_name(folder); adapter.pci_address.empty() && std::ranges::count(name, ':') == 2)
        adapter.pci_address = name;
    adapter.driven = !adapter.kernel_driver.empty();
    return adapter;
}

bool same_adapter(const Adapter& a, const Adapter& b) {
    if (!a.render_node.empty() && !b.render_node.empty())
        return a.render_node == b.render_node;
    if (!a.pci_address.empty() && !b.pci_address.empty())
        return a.pci_address == b.pci_address;
    return a.vendor == b.vendor && (a.device_id == b.device_id || a.device_id == 0 || b.device_id == 0);
}

/// Each source shows a card once, so twins that tell no address stay two.
void merge(std::vector<Adapter>& known, const std::vector<Adapter>& source) {
    std::vector<bool> met(known.size());
    for (const Adapter& found : source) {
        std::size_t i = 0;
        while (i < met.size() && (met[i] || !same_adapter(known[i], found)))
            ++i;
        if (i == met.size()) {
            known.push_back(found);
            continue;
        }
        met[i] = true;
        Adapter& card = known[i];
        for (const auto text : {&Adapter::pci_address, &Adapter::kernel_driver})
            if ((card.*text).empty())
                card.*text = found.*text;
        card.device_id = std::max(card.device_id, found.device_id);
        card.folders.push_back(found.folders.front());
    }
}

std::vector<Adapter> drm_adapters(std::string_view prefix) {
    std::vector<Adapter> found;
    for (const fs::path& entry : entries_of(system_root() / "sys/class/drm")) {
        const std::string name = entry.filename().string();
        if (!name.starts_with(prefix) || name.find('-') != std::string::npos) // card0-DP-1 is a connector.
            continue;
        Adapter& adapter = found.emplace_back(adapter_at(entry / "device"));
        adapter.driven = true;
        if (prefix == "renderD")
            adapter.render_node = system_root() / "dev/dri" / name;
    }
    return found;
}

std::vector<Adapter> bus_adapters() {
    std::vector<Adapter> found;
    for (const fs::path& folder : entries_of(system_root() / "sys/bus/pci/devices"))
        if (read_number(folder / "class") >> 16 == display_class)
            found.push_back(adapter_at(folder));
    return found;
}

void identify(Adapter& card) {
    if (card.vendor == Vendor::amd && card.target.empty()) {
        const fs::path discovery = card.attribute("ip_discovery");
        const amd::Gpu gpu = amd::display_gpu(discovery.empty() ? card.folders.front() : discovery.parent_path());
        std::tie(card.name, card.target, card.integrated) = std::tie(gpu.name, gpu.target, gpu.integrated);
    } else if (card.vendor != Vendor::amd) {
        card.identify_by_numbers();
    }
}

} // namespace

std::vector<Adapter> adapters() {
    std::vector<Adapter> cards;
    for (const amd::Gpu& gpu : amd::compute_gpus())
        cards.push_back({.vendor = Vendor::amd,
                         .device_id = gpu.device_id,
                         .pci_address = gpu.pci_address,
                         .name = gpu.name,
                         .target = gpu.target,
                         .integrated = gpu.integrated,
                         .driven = true,
                         .compute_node = gpu.node,
                         .render_node = gpu.render_node.filename() == "renderD0" ? "" : gpu.render_node,
                         .folders = {gpu.attributes}});
    for (const std::vector<Adapter>& source : {drm_adapters("renderD"), drm_adapters("card"), bus_adapters()})
        merge(cards, source);
    std::ranges::for_each(cards, identify);
    std::erase_if(cards, [](const Adapter& card) { return card.name.empty(); });
    return cards;
}

} // namespace tintype::graphics
