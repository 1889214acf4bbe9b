//! What to tell a user whose GPU has no driver.

use std::path::Path;

/// PCI numbers of the makers.
pub const AMD: u32 = 0x1002;
pub const INTEL: u32 = 0x8086;
pub const NVIDIA: u32 = 0x10de;

/// How to get a driver on this machine, as the end of a sentence.
pub fn driver_advice() -> &'static str {
    advice(std::env::consts::OS, &card_vendors(Path::new("/")))
}

/// Says whether a machine on which no hardware adapter was found has a card all the same.
pub fn has_card_without_driver() -> bool {
    !card_vendors(Path::new("/")).is_empty()
}

fn advice(system: &str, vendors: &[u32]) -> &'static str {
    match system {
        "windows" => "install the graphics driver from the maker of your GPU (NVIDIA, AMD or Intel)",
        "macos" => "update macOS, whose Metal is the driver; a virtual machine may have none",
        _ if vendors.contains(&NVIDIA) => {
            "install NVIDIA's driver with its graphics libraries (on Debian and Ubuntu also libvulkan1 and libegl1), \
             and start a container with NVIDIA_DRIVER_CAPABILITIES=graphics"
        }
        _ if vendors.is_empty() => "install a Vulkan driver (on Debian and Ubuntu, mesa-vulkan-drivers)",
        _ => {
            "install Mesa's Vulkan driver (on Debian and Ubuntu, mesa-vulkan-drivers), \
             and make sure that you may open the files in /dev/dri"
        }
    }
}

/// The makers of the cards that Linux shows under `root`, with or without a driver.
fn card_vendors(root: &Path) -> Vec<u32> {
    const DISPLAY_CLASS: u32 = 0x03;
    let mut vendors = Vec::new();
    // A container that was given a card may hide the bus.
    if root.join("dev/nvidiactl").exists() {
        vendors.push(NVIDIA);
    }
    let Ok(devices) = root.join("sys/bus/pci/devices").read_dir() else { return vendors };
    for device in devices.flatten() {
        let number = |name: &str| {
            let text = std::fs::read_to_string(device.path().join(name)).ok()?;
            u32::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok()
        };
        if let (Some(class), Some(vendor @ (AMD | INTEL | NVIDIA))) = (number("class"), number("vendor"))
            && class >> 16 == DISPLAY_CLASS
        {
            vendors.push(vendor);
        }
    }
    vendors
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advice_for_bus(devices: &[(&str, &str)]) -> &'static str {
        let root = tempfile::tempdir().unwrap();
        for (number, (class, vendor)) in devices.iter().enumerate() {
            let folder = root.path().join(format!("sys/bus/pci/devices/{number}"));
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join("class"), format!("{class}\n")).unwrap();
            std::fs::write(folder.join("vendor"), format!("{vendor}\n")).unwrap();
        }
        advice("linux", &card_vendors(root.path()))
    }

    #[test]
    fn advice_fits_the_system_and_the_card() {
        let intel_bridge = ("0x060000", "0x8086");
        assert!(advice_for_bus(&[intel_bridge]).starts_with("install a Vulkan driver"));
        assert!(advice_for_bus(&[intel_bridge, ("0x030000", "0x1002")]).contains("/dev/dri"));
        assert!(advice_for_bus(&[("0x030000", "0x8086"), ("0x030200", "0x10de")]).contains("NVIDIA_DRIVER_CAP"));
        assert!(!advice("windows", &[]).contains("mesa") && advice("macos", &[]).contains("Metal"));
    }
}
