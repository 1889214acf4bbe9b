//! The MPI job: every call into MPI is here.

use std::io::Write;
use std::sync::OnceLock;

use mpi::datatype::{Partition, PartitionMut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use teralife_core::error::{Error, Result, refuse};

use super::message::{Reply, Request, decode, encode, on_rank};

#[derive(Clone, Copy)]
struct Position {
    rank: usize,
    size: usize,
    rank_on_host: usize,
    ranks_on_host: usize,
}

static POSITION: OnceLock<Position> = OnceLock::new();

fn position() -> Position {
    POSITION.get().copied().unwrap_or(Position { rank: 0, size: 1, rank_on_host: 0, ranks_on_host: 1 })
}

pub fn rank() -> usize {
    position().rank
}

pub fn size() -> usize {
    position().size
}

pub fn rank_on_host() -> usize {
    position().rank_on_host
}

/// This process's part in the job. When rank 0 drops it, all ranks end.
pub struct MpiJob(#[expect(dead_code, reason = "dropping it ends MPI")] mpi::environment::Universe);

impl MpiJob {
    pub fn join() -> Result<Self> {
        let Some((universe, _)) = mpi::initialize_with_threading(mpi::Threading::Funneled) else {
            refuse!("MPI is in use already")
        };
        let world = universe.world();
        let host = universe.world().split_shared(0);
        let [rank, size, rank_on_host, ranks_on_host] =
            [world.rank(), world.size(), host.rank(), host.size()].map(|n| n as usize);
        POSITION.get_or_init(|| Position { rank, size, rank_on_host, ranks_on_host });
        // Unwinding would wait for the other ranks, while they wait for this one.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            std::process::exit(1);
        }));
        Ok(Self(universe))
    }

    /// The ranks in all, and those that share this host's memory, once a job has been joined.
    pub fn ranks() -> Option<[usize; 2]> {
        POSITION.get().map(|position| [position.size, position.ranks_on_host])
    }

    pub fn is_leader(&self) -> bool {
        rank() == 0
    }
}

/// An empty message tells a rank that there will be no more requests.
impl Drop for MpiJob {
    fn drop(&mut self) {
        if self.is_leader() {
            for other in 1..size() {
                send(other, &[]);
            }
        }
    }
}

fn send(rank: usize, bytes: &[u8]) {
    SimpleCommunicator::world().process_at_rank(rank as i32).send(bytes);
}

fn receive(rank: usize) -> Vec<u8> {
    SimpleCommunicator::world().process_at_rank(rank as i32).receive_vec().0
}

/// Any rank but 0 calls this, to answer rank 0's requests until it has no more.
pub fn serve(mut answer: impl FnMut(Request) -> Result<Reply>) {
    loop {
        let bytes = receive(0);
        if bytes.is_empty() {
            return;
        }
        let request = decode(&bytes).unwrap_or_else(abort);
        send(0, &encode(&answer(request)));
    }
}

/// Rank 0 calls this. It sends each other rank its request, does `own` with its own rank meanwhile, and gives
/// that result with the others' replies in order.
pub fn call<T>(request: impl Fn(usize) -> Request, own: impl FnOnce(usize) -> Result<T>) -> Result<(T, Vec<Reply>)> {
    for other in 1..size() {
        send(other, &encode(&request(other)));
    }
    let own = own(0);
    // Every answer is taken, even after an error, so that no rank is left sending.
    let answers: Vec<Vec<u8>> = (1..size()).map(receive).collect();
    let own = own?;
    let mut replies = Vec::new();
    for (other, bytes) in (1..).zip(answers) {
        let answer: Result<Reply> = decode(&bytes)?;
        replies.push(answer.map_err(|error| on_rank(error, other))?);
    }
    Ok((own, replies))
}

/// Every rank calls this at once. It sends each rank its part, and gives all that came, one after another.
pub fn exchange(parts: &[Vec<u8>]) -> Result<Vec<u8>> {
    let layout = |lengths: &[u64]| -> Result<[Vec<i32>; 2]> {
        if i32::try_from(lengths.iter().sum::<u64>()).is_err() {
            refuse!("the grid is too wide: a rank's halo is limited to 2 GiB");
        }
        let counts: Vec<i32> = lengths.iter().map(|&length| length as i32).collect();
        let starts = counts.iter().scan(0, |end, count| Some(std::mem::replace(end, *end + count))).collect();
        Ok([counts, starts])
    };
    // Each buffer has a byte to spare: an empty vector's address is 1, which Open MPI takes for MPI_IN_PLACE.
    let world = SimpleCommunicator::world();
    let sent = [parts.concat(), vec![0]].concat();
    let (outgoing, mut incoming): (Vec<u64>, _) =
        (parts.iter().map(|part| part.len() as u64).collect(), vec![0; size()]);
    world.all_to_all_into(&outgoing[..], &mut incoming[..]);
    let [out_counts, out_starts] = layout(&outgoing)?;
    let [in_counts, in_starts] = layout(&incoming)?;
    let mut received = vec![0u8; incoming.iter().sum::<u64>() as usize + 1];
    let mut coords = PartitionMut::new(&mut received[..], in_counts, in_starts);
    world.all_to_all_varcount_into(&Partition::new(&sent[..], out_counts, out_starts), &mut coords);
    received.pop();
    Ok(received)
}

/// Ends the whole job, with this rank's error.
pub fn abort<T>(error: Error) -> T {
    _ = writeln!(std::io::stderr(), "error: rank {}: {error}", rank());
    SimpleCommunicator::world().abort(1)
}
