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

Function find_kernel(const Driver& driver, Module module, const std::string& name, int shared_bytes) {
    Function function = nullptr;
    driver.check(driver.runtime().find_function(&function, module, name.c_str()));
    if (shared_bytes > 0)
        driver.allow_shared_memory(function, shared_bytes);
    return function;
}

} // namespace tintype::gpu
