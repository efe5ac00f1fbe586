#include "tests/checkout.h"

namespace tintype::test {

std::filesystem::path checkout() {
    return TINTYPE_CHECKOUT;
}

} // namespace tintype::test
