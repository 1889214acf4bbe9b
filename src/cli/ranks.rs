//! Being one of several processes that `mpirun` has started.

use super::Exit;
use crate::error::Result;

fn variable(names: [&str; 2]) -> Option<u32> {
    names.into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
}

pub fn are_several() -> bool {
    variable(["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"]).is_some_and(|size| size > 1)
}

/// Runs the program on rank 0, with the other ranks at its service. They end quietly with status 0,
/// so that the job's message and status are rank 0's.
#[cfg(feature = "mpi")]
pub fn lead(program: impl FnOnce() -> Result<Exit>) -> Result<Exit> {
    let job = crate::engine::cluster::MpiJob::join()?;
    if job.is_leader() {
        return program();
    }
    // A signal comes to every rank, and rank 0 needs the others to write its outputs.
    let _ignored = super::console::interruption()?;
    crate::engine::cluster::follow();
    Ok(Exit::Done)
}

#[cfg(not(feature = "mpi"))]
pub fn lead(_: impl FnOnce() -> Result<Exit>) -> Result<Exit> {
    if variable(["OMPI_COMM_WORLD_RANK", "PMI_RANK"]) == Some(0) {
        crate::error::refuse!(
            "this build lacks the mpi feature, so it cannot share a world among ranks; build it with --features mpi"
        );
    }
    Ok(Exit::Done)
}
