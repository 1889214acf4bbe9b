//! Finding the machine's adapters, and picking one.

use std::cmp::Reverse;
use std::sync::OnceLock;

use teralife_core::error::{Error, Result, refuse};
use wgpu::{Adapter, DeviceType};

use super::advice::driver_advice;

/// An allocation fails cleanly once it would take this share of a card's memory. Beyond it, drivers
/// swap to main memory or lose the device.
const MOST_MEMORY_PERCENT: u8 = 95;

pub fn instance_descriptor() -> wgpu::InstanceDescriptor {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // Our own shader sizes the indirect dispatches, and validating each would cost another.
    descriptor.flags = wgpu::InstanceFlags::empty();
    let mut descriptor = descriptor.with_env();
    // This comes after `with_env`, which resets it.
    descriptor.memory_budget_thresholds.for_resource_creation = Some(MOST_MEMORY_PERCENT);
    descriptor
}

/// The best first.
pub async fn find_adapters() -> Result<Vec<Adapter>> {
    static INSTANCE: OnceLock<wgpu::Instance> = OnceLock::new();
    let instance = INSTANCE.get_or_init(|| wgpu::Instance::new(instance_descriptor()));
    Ok(best_first(super::platform::adapters(instance).await?))
}

/// The same for a caller that can block.
pub fn adapters() -> Vec<Adapter> {
    pollster::block_on(find_adapters()).unwrap_or_default()
}

/// Where a card has both, DX12 comes before Vulkan, whose windows stutter on Windows. With FXC it comes after.
pub fn best_first(mut adapters: Vec<Adapter>) -> Vec<Adapter> {
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let rank = match info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu => 2,
            DeviceType::Other => 3,
            DeviceType::Cpu => 4,
        };
        (rank, has_fxc(adapter), info.backend != wgpu::Backend::Dx12)
    });
    adapters
}

/// Whether its shaders go through DX12's slow compiler, as they do unless wgpu finds DXC. Only that has subgroups.
pub fn has_fxc(adapter: &Adapter) -> bool {
    adapter.get_info().backend == wgpu::Backend::Dx12 && !adapter.features().contains(wgpu::Features::SUBGROUP)
}

fn is_same_card(one: &wgpu::AdapterInfo, other: &wgpu::AdapterInfo) -> bool {
    (one.vendor, one.device) == (other.vendor, other.device)
}

pub fn is_software(adapter: &Adapter) -> bool {
    adapter.get_info().device_type == DeviceType::Cpu
}

/// Each card once, through its best API. Software adapters count only where there is no card.
pub fn distinct_adapters() -> Vec<Adapter> {
    let adapters = adapters();
    let infos: Vec<wgpu::AdapterInfo> = adapters.iter().map(Adapter::get_info).collect();
    distinct(&infos).into_iter().map(|index| adapters[index].clone()).collect()
}

/// `adapters` has the best first.
fn distinct(adapters: &[wgpu::AdapterInfo]) -> Vec<usize> {
    let has_hardware = adapters.iter().any(|info| info.device_type != DeviceType::Cpu);
    let mut kept: Vec<usize> = Vec::new();
    for (index, info) in adapters.iter().enumerate() {
        let is_twin = kept.iter().any(|&earlier| {
            let earlier = &adapters[earlier];
            is_same_card(earlier, info) && earlier.backend != info.backend
        });
        let is_needless = has_hardware && info.device_type == DeviceType::Cpu;
        if !is_twin && !is_needless {
            kept.push(index);
        }
    }
    kept
}

/// Which adapter the user asked for. By default it is the best.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct AdapterChoice {
    /// A part of its name.
    pub name: Option<String>,
    /// Its number among the adapters of that name, or among all of them, from 0.
    pub index: Option<usize>,
    /// Without an index, the processes on a host take identical cards in turn.
    pub turn: usize,
}

impl AdapterChoice {
    pub fn is_explicit(&self) -> bool {
        self.name.is_some() || self.index.is_some()
    }

    /// Picks one of `adapters`, which has the best first.
    pub fn pick(&self, adapters: &[Adapter]) -> Result<Adapter> {
        Ok(self.in_order(adapters)?.swap_remove(0))
    }

    /// The one that it picks, and then the other hardware to try if that fails. There is at least one.
    pub fn in_order(&self, adapters: &[Adapter]) -> Result<Vec<Adapter>> {
        let infos: Vec<wgpu::AdapterInfo> = adapters.iter().map(Adapter::get_info).collect();
        let first = self.position(&infos)?;
        let stands_in = |&other: &usize| {
            other != first && self.index.is_none() && self.has_name(&infos[other]) && !is_software(&adapters[other])
        };
        Ok([first].into_iter().chain((0..infos.len()).filter(stands_in)).map(|index| adapters[index].clone()).collect())
    }

    /// All the adapters, in the order in which a window should try to draw with them.
    pub fn for_window(&self, adapters: &[Adapter], runs_worlds: bool) -> Result<Vec<Adapter>> {
        let infos: Vec<wgpu::AdapterInfo> = adapters.iter().map(Adapter::get_info).collect();
        Ok(self.window_order(&infos, runs_worlds)?.into_iter().map(|index| adapters[index].clone()).collect())
    }

    fn window_order(&self, adapters: &[wgpu::AdapterInfo], runs_worlds: bool) -> Result<Vec<usize>> {
        let chosen = self.position(adapters)?;
        let mut order: Vec<usize> = (0..adapters.len()).collect();
        order.sort_by_key(|&index| {
            let info = &adapters[index];
            // A laptop's card can sleep while worlds run on the CPU.
            let saves_power = !runs_worlds && info.device_type == DeviceType::IntegratedGpu;
            let (is_dx12, is_chosen_card) =
                (info.backend == wgpu::Backend::Dx12, is_same_card(info, &adapters[chosen]));
            Reverse((self.is_explicit() && index == chosen, saves_power, is_chosen_card, is_dx12, index == chosen))
        });
        Ok(order)
    }

    fn has_name(&self, adapter: &wgpu::AdapterInfo) -> bool {
        self.name.as_ref().is_none_or(|name| adapter.name.to_lowercase().contains(&name.to_lowercase()))
    }

    fn position(&self, adapters: &[wgpu::AdapterInfo]) -> Result<usize> {
        if adapters.is_empty() {
            return Err(Error::NoAdapter(format!("no GPU adapter was found: {}", driver_advice())));
        }
        let name = self.name.as_deref().unwrap_or_default();
        let mut matches: Vec<usize> = (0..adapters.len()).collect();
        matches.retain(|&index| self.has_name(&adapters[index]));
        let Some(&best) = matches.first() else {
            let names: Vec<&str> = adapters.iter().map(|info| info.name.as_str()).collect();
            refuse!("no adapter is called {name:?}; this machine has {}", names.join(", "));
        };

        if let Some(index) = self.index {
            let Some(&found) = matches.get(index) else {
                let numbered = matches.iter().enumerate();
                let numbered: Vec<String> = numbered.map(|(n, &at)| format!("{n} is {}", adapters[at].name)).collect();
                refuse!("there is no adapter {index}: {}", numbered.join(", "));
            };
            return Ok(found);
        }
        let best = &adapters[best];
        matches.retain(|&index| adapters[index].name == best.name && adapters[index].backend == best.backend);
        Ok(matches[self.turn % matches.len()])
    }
}

#[cfg(test)]
mod tests {
    use wgpu::Backend::{Dx12, Vulkan};

    use super::*;

    /// Two identical cards with their DX12 twins, a laptop chip, and WARP.
    fn windows_machine() -> Vec<wgpu::AdapterInfo> {
        let info = |name: &str, device, kind, backend| wgpu::AdapterInfo {
            name: name.into(),
            device,
            ..wgpu::AdapterInfo::new(kind, backend)
        };
        vec![
            info("GeForce", 1, DeviceType::DiscreteGpu, Vulkan),
            info("GeForce", 1, DeviceType::DiscreteGpu, Vulkan),
            info("GeForce", 1, DeviceType::DiscreteGpu, Dx12),
            info("GeForce", 1, DeviceType::DiscreteGpu, Dx12),
            info("Iris", 2, DeviceType::IntegratedGpu, Dx12),
            info("Basic Render Driver", 3, DeviceType::Cpu, Dx12),
        ]
    }

    #[test]
    fn twins_and_software_are_left_out_where_there_is_a_card() {
        assert_eq!(distinct(&windows_machine()), [0, 1, 4]);
        assert_eq!(distinct(&windows_machine()[5..]), [0]);
    }

    #[test]
    fn a_window_draws_through_dx12_and_spares_a_card_that_runs_no_world() {
        let first = |index, runs_worlds| {
            AdapterChoice { index, ..AdapterChoice::default() }.window_order(&windows_machine(), runs_worlds).unwrap()
                [0]
        };
        assert_eq!([first(None, true), first(None, false), first(Some(1), true), first(Some(1), false)], [2, 4, 1, 1]);
    }

    #[test]
    fn an_index_counts_among_the_adapters_of_a_name() {
        let position = |name: Option<&str>, index, turn| {
            AdapterChoice { name: name.map(String::from), index, turn }.position(&windows_machine())
        };
        assert_eq!(position(None, None, 0).unwrap(), 0);
        assert_eq!(position(None, Some(4), 1).unwrap(), 4);
        assert_eq!(position(Some("geforce"), Some(1), 0).unwrap(), 1);
        assert_eq!(position(Some("IRIS"), Some(0), 0).unwrap(), 4);
        assert_eq!([1, 2, 3].map(|turn| position(None, None, turn).unwrap()), [1, 0, 1]);
        assert_eq!(position(Some("iris"), Some(1), 0).unwrap_err().to_string(), "there is no adapter 1: 0 is Iris");
    }
}
