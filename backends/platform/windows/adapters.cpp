#include "backends/platform/adapters.h"

#include "backends/platform/graphics.h"
#include "backends/platform/windows/win32.h"

#include <cfgmgr32.h>
#include <setupapi.h>

#include <algorithm>
#include <array>
#include <cstdlib>

// DXGI lists only the cards whose drivers work. The PCI bus, as Device Manager shows it, has them all.

namespace tintype::graphics {
namespace {

struct PciDevice {
    HDEVINFO list;
    SP_DEVINFO_DATA entry{sizeof entry};

    template <class Value>
    bool read(DWORD property, Value& value) {
        return ::SetupDiGetDeviceRegistryPropertyW(list, &entry, property, nullptr, reinterpret_cast<BYTE*>(&value),
                                                   sizeof value, nullptr);
    }

    /// The items of a list come with spaces between.
    std::string text(DWORD property) {
        std::array<wchar_t, 2048> buffer{};
        read(property, buffer);
        std::ranges::replace(buffer, L'\0', L' ');
        const std::string padded = win32::from_wide({buffer.data(), buffer.size()});
        return padded.substr(0, padded.find_last_not_of(' ') + 1);
    }

    std::string address() {
        DWORD bus = 0, slot = 0;
        return read(SPDRP_BUSNUMBER, bus) && read(SPDRP_ADDRESS, slot) ? pci_address(0, bus, slot >> 16, slot & 0xffff)
                                                                       : "";
    }

    std::string driver_version() {
        const std::wstring key = LR"(SYSTEM\CurrentControlSet\Control\Class\)" + win32::to_wide(text(SPDRP_DRIVER));
        return win32::machine_setting(key.c_str(), L"DriverVersion");
    }

    unsigned problem() const {
        ULONG status = 0, code = 0;
        ::CM_Get_DevNode_Status(&status, &code, entry.DevInst, 0);
        return code;
    }
};

/// From identifiers such as "PCI\VEN_10DE&DEV_1C82&CC_0300".
unsigned number_after(const std::string& identifiers, std::string_view key) {
    const std::size_t at = identifiers.find(key);
    return at == std::string::npos ? 0 : std::strtoul(identifiers.c_str() + at + key.size(), nullptr, 16);
}

Adapter adapter_of(PciDevice& device, const std::string& identifiers) {
    Adapter card{.vendor = static_cast<Vendor>(number_after(identifiers, "VEN_")),
                 .device_id = number_after(identifiers, "DEV_"),
                 .pci_address = device.address(),
                 .kernel_driver = device.text(SPDRP_SERVICE),
                 .driver_version = device.driver_version(),
                 .problem_code = device.problem()};
    card.identify_by_numbers();
    // Windows' own stand-in only shows the desktop, and gives every card its own name.
    card.driven = !card.kernel_driver.empty() && card.kernel_driver != "BasicDisplay";
    if (const std::string name = device.text(SPDRP_DEVICEDESC); card.driven && !card.name.empty() && !name.empty())
        card.name = name;
    card.integrated |= card.vendor == Vendor::amd && card.name.ends_with("Graphics");
    return card;
}

} // namespace

std::vector<Adapter> adapters() {
    PciDevice device{::SetupDiGetClassDevsW(nullptr, L"PCI", nullptr, DIGCF_ALLCLASSES | DIGCF_PRESENT)};
    std::vector<Adapter> cards;
    for (DWORD index = 0; ::SetupDiEnumDeviceInfo(device.list, index, &device.entry); ++index)
        if (const std::string identifiers = device.text(SPDRP_HARDWAREID);
            identifiers.find("&CC_03") != std::string::npos)
            cards.push_back(adapter_of(device, identifiers));
    ::SetupDiDestroyDeviceInfoList(device.list);
    std::erase_if(cards, [](const Adapter& card) { return card.name.empty(); });
    return cards;
}

} // namespace tintype::graphics
