//! The threads and the instruction set that work on the CPU runs on.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use fearless_simd::Level;
use rayon::prelude::*;

use crate::error::Result;
use crate::platform::instruction_sets;
use crate::platform::threads::{background_pool, give_way, pool};

/// These are not worth waking another thread for.
const FEW_ITEMS: usize = 4;
/// `map` gives way after this many.
const ITEMS_A_THREAD: usize = 1024;

/// Proves that the processor has AVX-512's foundation. It may lack the extensions that `Level::Avx512` needs.
#[derive(Clone, Copy)]
pub struct Avx512F(());

impl Avx512F {
    pub fn detect() -> Option<Self> {
        cfg_select! { target_arch = "x86_64" => is_x86_feature_detected!("avx512f").then_some(Self(())), _ => None, }
    }
}

#[derive(Clone, Copy)]
pub struct InstructionSet {
    pub name: &'static str,
    pub level: Level,
    /// If it is present, Life's inner loop uses that, whatever the level.
    pub avx512: Option<Avx512F>,
}

pub struct Cpu {
    instructions: InstructionSet,
    threads: Arc<rayon::ThreadPool>,
    /// A thread cannot get its priority back, so work in the background has threads of its own.
    background: OnceLock<Arc<rayon::ThreadPool>>,
    is_in_background: AtomicBool,
}

impl Cpu {
    /// Opens it with the best instruction set, and by default a thread for each core.
    pub fn open(threads: Option<usize>) -> Result<Arc<Self>> {
        Self::with(instruction_sets()[0], threads)
    }

    fn with(instructions: InstructionSet, threads: Option<usize>) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            instructions,
            threads: pool(threads)?,
            background: OnceLock::new(),
            is_in_background: false.into(),
        }))
    }

    pub fn level(&self) -> Level {
        self.instructions.level
    }

    pub fn avx512(&self) -> Option<Avx512F> {
        self.instructions.avx512
    }

    pub fn instruction_set(&self) -> &'static str {
        self.instructions.name
    }

    pub fn threads(&self) -> &rayon::ThreadPool {
        self.background_threads().unwrap_or(&self.threads)
    }

    fn background_threads(&self) -> Option<&rayon::ThreadPool> {
        self.background.get().filter(|_| self.is_in_background.load(Ordering::Relaxed)).map(Arc::as_ref)
    }

    /// In the background, its work gets only the time that nothing else wants.
    pub fn set_in_background(&self, is_in_background: bool) -> Result<()> {
        if is_in_background
            && self.background.get().is_none()
            && let Some(threads) = background_pool(self.threads.current_num_threads())?
        {
            _ = self.background.set(threads);
        }
        self.is_in_background.store(is_in_background, Ordering::Relaxed);
        Ok(())
    }

    /// Does `work` on every item, with the calling thread as one of the threads. A parallel iterator would put it
    /// to sleep, and waking it takes a good part of a short pass. In the background it does sleep.
    pub async fn share<I>(&self, items: I, work: impl Fn(I::Item) + Sync)
    where
        I: DoubleEndedIterator + ExactSizeIterator + Send,
    {
        let threads = self.threads().current_num_threads().min(items.len());
        if threads == 1 {
            for item in items {
                work(item);
                give_way().await;
            }
            return;
        }
        let items = Mutex::new(items);
        // Taking from both ends leaves two threads much the same items each time, which their caches still hold.
        let take = |thread: usize| {
            let mut items = items.lock().expect("taking an item does not panic");
            if thread.is_multiple_of(2) { items.next() } else { items.next_back() }
        };
        let run = |thread: usize| {
            while let Some(item) = take(thread) {
                work(item);
            }
        };
        if let Some(background) = self.background_threads() {
            return background.install(|| (0..threads).into_par_iter().with_max_len(1).for_each(run));
        }
        self.threads.in_place_scope(|scope| {
            // Each other thread holds a copy until it is done, or panics.
            let at_work = Arc::new(());
            for thread in 1..threads {
                let at_work = at_work.clone();
                scope.spawn(move |_| {
                    run(thread);
                    drop(at_work);
                });
            }
            run(0);
            while Arc::strong_count(&at_work) > 1 {
                std::thread::yield_now();
            }
        });
    }

    /// Makes something of each item, on all threads.
    pub async fn map<I: Sync, T: Send>(&self, items: &[I], make: impl Fn(&I) -> T + Sync) -> Vec<T> {
        if items.len() <= FEW_ITEMS {
            return items.iter().map(make).collect();
        }
        let mut made = Vec::with_capacity(items.len());
        for part in items.chunks(ITEMS_A_THREAD * self.threads().current_num_threads()) {
            self.threads().install(|| made.par_extend(part.par_iter().map(&make)));
            give_way().await;
        }
        made
    }

    /// One for each instruction set that this machine has.
    pub fn every_level(threads: Option<usize>) -> Result<Vec<Arc<Self>>> {
        instruction_sets().into_iter().map(|instructions| Self::with(instructions, threads)).collect()
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.instruction_set();
        match self.threads().current_num_threads() {
            1 => write!(f, "{name}, 1 thread"),
            threads => write!(f, "{name}, {threads} threads"),
        }
    }
}
