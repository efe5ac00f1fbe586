#include "backends/gpu/driver.h"

namespace tintype::gpu {

std::shared_ptr<const Address> Driver::allocate(std::uint64_t bytes) {
    Address address = 0;
    check(runtime().allocate(&address, bytes));
    return {new Address(address), [free = runtime().free](const Address* owned) {
                free(*owned);
                delete owned;
            }};
}

std::uint64_t Driver::available_bytes() const {
    std::size_t available = 0;
    std::size_t total = 0;
    check(runtime().memory_info(&available, &total));
    return available;
}

Owned<Module> load_module(const Driver& driver, const void* image) {
    Module module = nullptr;
    driver.check(driver.runtime().load_module(&module, image));
    return {module, driver.runtime().unload_module};
}

} // namespace tintype::gpu
