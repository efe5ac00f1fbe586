#include "render/plan/courier.h"

namespace tintype {
namespace {

constexpr std::uint64_t max_tray_bytes = std::uint64_t{32} << 20;

std::uint64_t end_of(const Transfer& transfer) {
    return transfer.offset + transfer.values.bytes.size();
}

} // namespace

void check_stop(const std::stop_token& stop) {
    if (stop.stop_requested())
        throw Error(Error::Kind::cancelled, "Cancelled.");
}

void Courier::reserve(std::uint64_t bytes) {
    bytes = std::min(bytes, max_tray_bytes);
    for (Tray& tray : trays_)
        if (tray.pinned.host.size() < bytes)
            tray = {device_.allocate(bytes, MemoryKind::pinned), device_.create_event()};
}

void Courier::send(std::span<const Transfer> transfers, const Memory& to, Reuse reuse, const std::stop_token& stop) {
    std::vector<Copiers::Task> tasks;
    for (std::uint64_t done = 0; !transfers.empty(); next_ = 1 - next_) {
        check_stop(stop);
        const auto& [pinned, emptied] = trays_.at(next_);
        const std::uint64_t start = done = std::max(done, transfers.front().offset);
        const std::uint64_t end = std::min(start + pinned.host.size(), end_of(transfers.back()));
        tasks.clear();
        while (done < end) {
            const auto& [values, offset] = transfers.front();
            const std::uint64_t bytes =
                std::min<std::uint64_t>({end - done, end_of(transfers.front()) - done, Copiers::task_bytes});
            tasks.push_back({values.bytes.subspan(done - offset, bytes), &pinned.host[done - start],
                             reuse == Reuse::once ? values.file : nullptr});
            done += bytes;
            if (done == end_of(transfers.front()))
                transfers = transfers.subspan(1);
            if (!transfers.empty())
                done = std::max(done, transfers.front().offset);
        }
        device_.wait(emptied);
        copiers_.copy(tasks);
        device_.copy(Queue::transfer, to.at(start), pinned.at(), end - start);
        device_.record(Queue::transfer, emptied);
    }
}

void Courier::send_blank(std::uint64_t bytes, const Memory& to, std::uint64_t to_bytes) {
    const Memory& from = trays_.front().pinned;
    const std::uint64_t piece = std::min<std::uint64_t>(from.host.size(), to_bytes);
    for (std::uint64_t done = 0; done < bytes; done += piece)
        device_.copy(Queue::transfer, to.at(), from.at(), std::min(piece, bytes - done));
}

void Courier::pack(std::span<const Transfer> transfers, std::span<std::byte> to) {
    std::vector<Copiers::Task> tasks;
    for (const auto& [values, offset] : transfers)
        for (std::size_t done = 0; done < values.bytes.size(); done += Copiers::task_bytes)
            tasks.push_back({values.bytes.subspan(done, std::min(Copiers::task_bytes, values.bytes.size() - done)),
                             &to[offset + done], values.file});
    copiers_.copy(tasks);
}

} // namespace tintype
