//! How much memory a request may take.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::error::{Error, Result};

/// A number of bytes that a world, a pattern or an export must stay within.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "mpi", derive(serde::Serialize, serde::Deserialize))]
pub struct Budget(pub u64);

impl Budget {
    /// Half of what the machine, its container and `ulimit -v` leave to this process.
    pub fn of_this_machine() -> Self {
        let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(memory).ok();
        let available = system.as_ref().map(System::available_memory);
        let container = system.and_then(|system| system.cgroup_limits()).map(|limits| limits.total_memory);
        Self([available, container, address_space()].into_iter().flatten().min().unwrap_or(4 << 30) / 2)
    }

    /// Refuses `count` things of `bytes_each` if they do not fit.
    pub fn allow(self, count: u64, bytes_each: u64, what: impl ToString) -> Result<()> {
        let needed = count.saturating_mul(bytes_each);
        let allowed = self.0;
        if needed > allowed {
            let what = what.to_string();
            return Err(Error::TooLarge { what, needed, allowed });
        }
        Ok(())
    }
}

fn address_space() -> Option<u64> {
    cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::As).current,
        _ => None,
    }
}
