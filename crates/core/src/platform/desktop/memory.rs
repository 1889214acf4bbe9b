//! How much memory the process can have.

use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

/// Half of what the machine, this process's control group and `ulimit -v` leave to it.
pub fn default_limit() -> u64 {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    // On macOS, `available_memory` includes what other programs are using.
    let system = System::new_with_specifics(memory).ok();
    let available = system.map(|system| system.total_memory().saturating_sub(system.used_memory()));
    let group = of_this_process(|process| Some(process.cgroup_limits()?.total_memory));
    [available, group, address_space_left()].into_iter().flatten().min().unwrap_or(4 << 30) / 2
}

/// What `ulimit -v` still allows, if it is set.
pub fn address_space_left() -> Option<u64> {
    let limit: u64 = cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::As).current,
        _ => None,
    }?;
    Some(limit.saturating_sub(of_this_process(|process| Some(process.virtual_memory())).unwrap_or(0)))
}

/// Hands the gaps in the heap back to the system. glibc keeps them otherwise, and no ledger counts them.
pub fn release_gaps() {
    // SAFETY: it touches only memory that is free, under the allocator's own locks.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

fn of_this_process(measure: impl FnOnce(&Process) -> Option<u64>) -> Option<u64> {
    let id = sysinfo::get_current_pid().ok()?;
    let mut system = System::new().ok()?;
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    measure(system.process(id)?)
}
