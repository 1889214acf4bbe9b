//! Being one of several processes that `mpirun` or `srun` has started.

use teralife_core::error::{Result, refuse};

use super::Exit;

/// What a launcher has told this process.
#[derive(Clone, Copy)]
pub struct Launch {
    rank: usize,
    /// PMIx itself does not tell it.
    size: Option<usize>,
}

/// The variables in which each kind of launcher gives the rank, and those in which it may give the size.
const LAUNCHERS: [(&str, &[&str]); 3] = [
    ("OMPI_COMM_WORLD_RANK", &["OMPI_COMM_WORLD_SIZE"]),
    ("PMI_RANK", &["PMI_SIZE"]),
    ("PMIX_RANK", &["SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"]),
];
const FARM_ADVICE: &str = "to run a job of its own in each, give --no-mpi";

fn variable(name: &str) -> Option<usize> {
    std::env::var(name).ok()?.parse().ok()
}

/// Gives nothing if this process is on its own. MPI must be joined before the arguments are parsed, so that only
/// rank 0 reports a fault in them.
pub fn launch() -> Option<Launch> {
    if std::env::args_os().any(|argument| argument == "--no-mpi") {
        return None;
    }
    for (rank_name, size_names) in LAUNCHERS {
        let rank = variable(rank_name);
        let size = size_names.iter().find_map(|name| variable(name));
        // Slurm's variables are also set in a job's script, where they say nothing of this process.
        if rank.is_some() || (size.is_some() && rank_name != "PMIX_RANK") {
            return (size != Some(1)).then_some(Launch { rank: rank.unwrap_or(0), size });
        }
    }
    None
}

/// Whether `srun` has started several tasks with no MPI between them, and the user has not said that it should.
pub fn is_unannounced_farm() -> bool {
    let has_flag = std::env::args_os().any(|argument| argument == "--no-mpi");
    !has_flag && launch().is_none() && variable("SLURM_STEP_NUM_TASKS") > Some(1)
}

/// Runs the program on rank 0, with the other ranks at its service. They end quietly with status 0,
/// so that the job's message and status are rank 0's.
#[cfg(feature = "mpi")]
pub fn lead(launch: Launch, program: impl FnOnce() -> Result<Exit>) -> Result<Exit> {
    use teralife_cluster::MpiJob;

    let job = MpiJob::join()?;
    let [size, _] = MpiJob::ranks().unwrap_or([1, 1]);
    // An MPI that does not understand the launcher makes each process a job of one rank.
    if launch.size.is_some_and(|expected| expected != size) || launch.rank >= size {
        let started = launch.size.map_or("several".into(), |size| size.to_string());
        refuse!(
            "the launcher started {started} processes, but MPI has joined {size}; try mpirun, or another --mpi of srun; {FARM_ADVICE}"
        );
    }
    if job.is_leader() {
        return program();
    }
    // A signal comes to every rank, and rank 0 needs the others to write its outputs.
    super::signals::Signals::take_over()?;
    teralife_cluster::follow();
    Ok(Exit::Done)
}

#[cfg(not(feature = "mpi"))]
pub fn lead(launch: Launch, _: impl FnOnce() -> Result<Exit>) -> Result<Exit> {
    // mpirun ends a job at its first failure, which could come before rank 0 has said why.
    if launch.rank > 0 && variable("OMPI_COMM_WORLD_SIZE").is_some() {
        return Ok(Exit::Done);
    }
    let ranks = launch.size.map_or("ranks".into(), |size| format!("{size} ranks"));
    refuse!(
        "this build lacks the mpi feature, so it cannot share a world among {ranks}; build it with --features mpi, or {FARM_ADVICE}"
    )
}
