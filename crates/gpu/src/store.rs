//! The store that keeps tiles in textures and steps them with compute shaders.

use teralife_core::digest::Stats;
use teralife_core::error::Result;
use teralife_core::memory::Ledger;
use teralife_core::pattern::{Block, CellFormat};
use teralife_core::soup::Soup;
use teralife_engine::planes::PlaneRule;
use teralife_engine::tiled::{BatchLimits, Collect, Links, Lookahead, Report, Slot, SlotAndCoord, Store};
use teralife_engine::{EngineConfig, PlaneParams, SampleGrid, Samples, StateColours, StepParams};
use web_time::Instant;

use crate::bits::TILE_AREA;
use crate::bits::depth::{DepthChoice, Remainder};
use crate::bits::page::{self, TileKind};
use crate::bits::program::{Painting, Program, StepKernel};
use crate::bits::records::{Change, LinkRecord, Status};
use crate::bits::reports::{Detail, Reports};
use crate::bits::seam::{self, DEEPEST_RING, MARGIN};
use crate::bits::stepper::{self, Batch, Passes, Stepper};
use crate::bits::tiles::{BitTiles, MOST_PASSES};
use crate::bits::transfer::Present;
use crate::bits::variant::{Class, DEEP_COLOUR, Size, Variant, Work};
use crate::throttle::{BatchStart, Throttle};
use crate::thumbnails::Thumbnails;
use crate::tuning::{KernelRequest, TimedBatch, TunerMay, VariantChoice};
use crate::{GpuBackend, samples};

/// A batch of at most this many generations can run while the tiles that it may reach are not yet known. It is a multiple
/// of every depth.
const SHORT_BATCH: u64 = 32;
/// A generation takes about this much longer with colour.
const COLOUR_COST: u64 = 16;
/// Some passes of a batch are kept for the generations that do not fill a deep one.
const MOST_DEEP_PASSES: u64 = (MOST_PASSES - MARGIN) as u64;
/// The host makes a few tiles of some soups, and holds this many of them outside the ledger.
const HOST_TILES_AT_ONCE: usize = 64;

pub struct GpuStore {
    backend: GpuBackend,
    params: PlaneParams,
    bit_tiles: BitTiles,
    stepper: Stepper,
    reports: Reports,
    thumbnails: Thumbnails,
    throttle: Throttle,
    depth_choice: DepthChoice,
    /// The variant that the tuner chose last, so that only a change is logged.
    deep_variant: Option<Variant>,
    /// The ledger for the memory on the GPU.
    ledger: Ledger,
    /// A second plane of colours has not fitted with this many tiles.
    too_many_for_second_plane: usize,
    /// When the last report on a batch came.
    last_report: Instant,
    updates: u64,
}

impl GpuStore {
    pub fn new(backend: GpuBackend, config: EngineConfig, rule: PlaneRule, ledger: &Ledger) -> Self {
        // The shaders between steps go only by the number of planes, so rules with as many share them.
        let last_state = u8::MAX >> (8 - rule.stored_planes());
        let cell_format =
            if config.cell_format.has_colours() { config.cell_format } else { CellFormat::up_to(last_state) };
        let cost = if cell_format.has_colours() { COLOUR_COST } else { rule.stored_planes().pow(2) as u64 };
        let ring_depth = match () {
            () if !config.cell_format.has_colours() => 0,
            () if Class::all().any(|class| backend.may_run(class, DEEP_COLOUR)) => DEEPEST_RING,
            () => 1,
        };
        Self {
            ledger: if backend.gpu().has_own_memory() { ledger.card() } else { ledger.clone() },
            too_many_for_second_plane: usize::MAX,
            bit_tiles: BitTiles::new(backend.kernels.clone(), cell_format, ring_depth, backend.page_tiles),
            params: PlaneParams { rule, ..PlaneParams::default() },
            stepper: Stepper::default(),
            reports: Reports::default(),
            thumbnails: Thumbnails::default(),
            throttle: Throttle::new(cost, SHORT_BATCH),
            depth_choice: DepthChoice::new(backend.family.pass_overhead()),
            deep_variant: None,
            last_report: Instant::now(),
            updates: 0,
            backend,
        }
    }

    fn present(&self) -> Present<'_> {
        Present { bit_tiles: &self.bit_tiles, parity: self.stepper.parity }
    }

    /// Takes note of the highest state among some new cells.
    fn admit(&mut self, state: u8) {
        let before = self.params.rule;
        self.params.rule.admit(state);
        if self.params.rule != before {
            self.throttle.forget_speed();
        }
    }

    fn class(&self) -> Class {
        Class { size: Size::of(self.bit_tiles.count()), work: Work::of(self.params.rule, self.painting()) }
    }

    fn painting(&self) -> Painting {
        Painting::of(self.bit_tiles.cell_format, self.params.colouring.scheme)
    }

    fn request(&self) -> KernelRequest {
        KernelRequest::new(self.class().size, self.bit_tiles.kinds(), self.params.rule, self.painting())
    }

    /// The variant for one generation a pass.
    fn single(&self) -> Variant {
        self.backend.family.single(self.class().work)
    }

    async fn make_ready(&self, request: &KernelRequest, passes: &[Passes]) -> Result<()> {
        let programs = passes.iter().flat_map(|passes| request.steps(passes.shape)).flat_map(StepKernel::programs);
        self.bit_tiles.kernels.prepare_in_browser(programs).await?;
        let Some(tuner) = self.backend.tuner() else { return Ok(()) };
        for passes in passes {
            tuner.make_ready(request, passes.shape).await?;
        }
        Ok(())
    }

    /// Passes of `variant` for as many of `count` generations as fill them, and of one generation for the rest.
    fn passes(&self, variant: Variant, count: u64, awake: usize) -> Vec<Passes> {
        let family = self.backend.family;
        let left_over = count % (u64::from(variant.shape.depth) * variant.shape.passes_at_a_time());
        let mut deep = Passes::of(variant, ((count - left_over) / u64::from(variant.shape.depth)) as usize);
        // Edge tiles, or the few that are awake, would leave the GPU idle in strips that suit the whole world.
        for kind in TileKind::BOTH {
            let size = Size::of(self.bit_tiles.tiles_of(kind).min(awake));
            if size < self.class().size && variant != DEEP_COLOUR {
                deep.strip_rows[kind as usize] = variant.strip_rows.min(family.default_strip(size));
            }
        }
        let rest = Passes::of(self.single(), left_over as usize);
        [deep, rest].into_iter().filter(|passes| passes.count > 0).collect()
    }

    /// Takes or gives back the second plane of colours, and gives the choice that can run.
    async fn provide_for(&mut self, choice: VariantChoice, limits: BatchLimits) -> Result<VariantChoice> {
        if choice.variant != DEEP_COLOUR {
            if self.bit_tiles.has_second_planes() && !self.backend.may_run(self.class(), DEEP_COLOUR) {
                self.bit_tiles.drop_second_planes();
            }
            return Ok(choice);
        }
        let tiles = self.bit_tiles.count();
        let is_of_use = limits.most >= self.pass_depth() && self.bit_tiles.ring_depth == DEEPEST_RING;
        if is_of_use && !self.bit_tiles.has_second_planes() && tiles < self.too_many_for_second_plane {
            if self.bit_tiles.add_second_planes(&self.ledger).await? {
                // Sleeping tiles have nothing in the new plane.
                self.stepper.forget_sleep();
            } else {
                log::info!("the world's {tiles} tiles leave no room for the kernel {DEEP_COLOUR}");
                self.too_many_for_second_plane = tiles;
            }
        }
        if choice.is_timed
            && !self.bit_tiles.has_second_planes()
            && let Some(tuner) = self.backend.tuner()
        {
            tuner.pass_over(DEEP_COLOUR.shape);
        }
        Ok(if self.bit_tiles.has_second_planes() {
            choice
        } else {
            VariantChoice { variant: self.single(), is_timed: false }
        })
    }

    /// The variant for the next batch, which is `deep` unless that would wake too much, and its generations.
    fn next_batch(&mut self, deep: Variant, limits: BatchLimits) -> (Variant, u64) {
        let tiles = self.bit_tiles.count();
        let awake = self.throttle.awake(tiles) as u64;
        let depth = u64::from(deep.shape.depth);
        let remainder = Remainder { generations: limits.left, depth, awake, sleeping: tiles as u64 - awake };
        if depth > 1 && self.stepper.last_depth() == Some(1) && self.depth_choice.stays_single(remainder) {
            let generations = self.throttle.next_batch(limits.most, MOST_DEEP_PASSES, tiles);
            self.depth_choice.record_single(Remainder { generations, ..remainder });
            return (self.single(), generations);
        }
        self.depth_choice.record_deep();
        if self.deep_variant.replace(deep) != Some(deep) {
            log::info!("the world's {tiles} tiles are stepped by the kernel {deep}");
        }
        (deep, self.throttle.next_batch(limits.most, MOST_DEEP_PASSES * depth, tiles))
    }

    /// Starts a batch on the GPU, with a report after it.
    fn submit(&mut self, limits: BatchLimits, passes: Vec<Passes>, is_dense: bool) {
        let count: u64 = passes.iter().map(|passes| passes.count as u64 * u64::from(passes.shape.depth)).sum();
        let submission_work = self.throttle.submission_work;
        let BatchLimits { generation, is_shallow: is_sleepless, .. } = limits;
        let batch = Batch { params: self.params, generation, passes, is_dense, is_sleepless, submission_work };
        let detail = if count == limits.left { Detail::Full } else { Detail::Occupancy };
        let start =
            BatchStart { time: Instant::now(), work: is_dense.then_some(self.bit_tiles.count() as u64 * count) };
        let submission = self.stepper.record(&self.bit_tiles, &batch, self.reports.begin(&self.bit_tiles, "step"));
        self.reports.request(&self.bit_tiles, submission, self.stepper.parity, detail, Some(start));
    }

    /// Runs a batch of every tile as a timed batch in the tuner's race, and says how many generations it was.
    async fn run_timed_batch(&mut self, request: &KernelRequest, variant: Variant, limits: BatchLimits) -> Result<u64> {
        let tiles = self.bit_tiles.count();
        let generations = self.throttle.timed_batch(limits.most.min(MOST_PASSES as u64), tiles, self.pass_depth());
        let passes = self.passes(variant, generations, tiles);
        self.make_ready(request, &passes).await?;
        // A timed batch has the GPU to itself, so that its time is its own.
        self.reports.wait(&self.bit_tiles).await?;
        let started = Instant::now();
        self.submit(limits, passes, true);
        self.reports.wait(&self.bit_tiles).await?;
        if let Some(tuner) = self.backend.tuner() {
            tuner.record_timing(TimedBatch { variant, generations, tiles, time: started.elapsed() });
        }
        Ok(generations)
    }

    fn request_full_report(&mut self) {
        let submission = self.reports.begin(&self.bit_tiles, "report");
        self.reports.request(&self.bit_tiles, submission, self.stepper.parity, Detail::Full, None);
    }

    async fn collect_oldest(&mut self, visit: &mut impl FnMut(Slot, Report)) -> Result<()> {
        let has_marks = self.params.rule.has_marks();
        let visit = &mut |slot: Slot, report: Report| {
            visit(slot, if has_marks { report } else { Report { marks: [0; 2], ..report } });
        };
        if let Some(summary) = self.reports.collect(&self.bit_tiles, visit).await?
            && let Some(batch) = summary.batch
        {
            self.updates += summary.tile_generations * TILE_AREA as u64;
            self.throttle.observe(
                batch.work.unwrap_or(summary.tile_generations),
                batch.time.elapsed(),
                summary.sleeping,
            );
            if let Some(tuner) = self.backend.tuner() {
                // Batches overlap, and their common time must count once.
                tuner.record_stepping(batch.time.max(self.last_report).elapsed());
            }
            self.last_report = Instant::now();
        }
        Ok(())
    }
}

impl Store for GpuStore {
    /// One batch runs while the host reads the report on the one before.
    fn lookahead(&self) -> Lookahead {
        // A pass of one generation looks a second one ahead.
        let margin = match self.bit_tiles.ring_depth {
            0 => MARGIN,
            depth => depth.max(2),
        } as i64;
        Lookahead { margin, batch: SHORT_BATCH, reach: 2 * SHORT_BATCH as i64 }
    }

    /// A multiple of every variant's depth.
    fn pass_depth(&self) -> u64 {
        if self.bit_tiles.ring_depth == 1 { 1 } else { MARGIN as u64 }
    }

    fn configure(&mut self, params: &StepParams) -> Result<()> {
        let params = self.params.followed_by(params)?;
        if (params.rule, params.colouring.scheme) != (self.params.rule, self.params.colouring.scheme) {
            self.throttle.forget_speed();
        }
        self.params = params;
        Ok(())
    }

    fn tile_bytes(&self) -> u64 {
        let bookkeeping = size_of::<LinkRecord>() + size_of::<Status>() + size_of::<Slot>() + 2 * size_of::<Change>();
        (page::cell_bytes(self.bit_tiles.cell_format) + bookkeeping) as u64
    }

    fn seam_bytes(&self, links: &Links) -> u64 {
        seam::bytes(links, self.bit_tiles.ghost_layout()) as u64
    }

    fn is_on_a_card(&self) -> bool {
        self.backend.gpu().has_own_memory()
    }

    fn collect_garbage(&mut self) {
        self.bit_tiles.drop_second_planes();
    }

    fn allocate(&mut self, near: Option<Slot>) -> Slot {
        self.bit_tiles.pool.allocate(near)
    }

    fn release(&mut self, slot: Slot) {
        self.bit_tiles.release(slot);
    }

    fn can_link(&self, a: Slot, b: Slot) -> bool {
        self.bit_tiles.pool.locate(a).0 == self.bit_tiles.pool.locate(b).0
    }

    async fn reserve(&mut self) -> Result<()> {
        self.bit_tiles.kernels.prepare_in_browser(Program::of_every_world(self.bit_tiles.cell_format)).await?;
        self.reports.reserve(&self.bit_tiles).await?;
        self.bit_tiles.reserve().await
    }

    async fn link(&mut self, tiles: Vec<(Slot, Links)>) -> Result<()> {
        self.bit_tiles.link(&tiles).await
    }

    async fn warm_up(&mut self, count: u64) -> Result<()> {
        let request = self.request();
        let passes =
            self.passes(self.backend.choose(&request, TunerMay::DoNothing)?.variant, count, self.bit_tiles.count());
        self.make_ready(&request, &passes).await?;
        stepper::warm_up(&self.bit_tiles, self.params, &passes).await
    }

    async fn advance(&mut self, limits: BatchLimits) -> Result<u64> {
        let tiles = self.bit_tiles.count();
        if tiles == 0 {
            return Ok(limits.most);
        }
        let request = self.request();
        let may = if limits.most < self.pass_depth() {
            TunerMay::DoNothing
        } else if 2 * self.throttle.awake(tiles) < tiles {
            TunerMay::Compile
        } else {
            TunerMay::Race
        };
        let choice = if limits.is_shallow {
            VariantChoice { variant: self.single(), is_timed: false }
        } else {
            self.backend.choose(&request, may)?
        };
        let VariantChoice { variant, is_timed } = self.provide_for(choice, limits).await?;
        self.bit_tiles.plan_gathers().await?;
        let count = if is_timed {
            self.run_timed_batch(&request, variant, limits).await?
        } else {
            let (variant, count) = self.next_batch(variant, limits);
            let passes = self.passes(variant, count, self.throttle.awake(tiles));
            self.make_ready(&request, &passes).await?;
            self.submit(limits, passes, self.throttle.is_dense(tiles));
            count
        };
        self.bit_tiles.gpu().check()?;
        Ok(count)
    }

    async fn collect(&mut self, reports: Collect, mut visit: impl FnMut(Slot, Report)) -> Result<()> {
        while self.reports.pending() > 1 {
            self.collect_oldest(&mut visit).await?;
        }
        if reports == Collect::All {
            if self.reports.is_partial() {
                self.request_full_report();
            }
            while self.reports.pending() > 0 {
                self.collect_oldest(&mut visit).await?;
            }
        }
        self.bit_tiles.gpu().check()
    }

    fn parity(&self) -> usize {
        self.stepper.parity
    }

    async fn fill_random(&mut self, soup: &Soup, tiles: &[SlotAndCoord]) -> Result<()> {
        self.admit(soup.last_state);
        let left = self.present().fill_random(soup, tiles).await?;
        for tiles in left.chunks(HOST_TILES_AT_ONCE) {
            let blocks = self.backend.cpu.map(tiles, |&(_, coord)| soup.block(coord)).await;
            self.present().write(&tiles.iter().map(|&(slot, _)| slot).zip(&blocks).collect::<Vec<_>>()).await?;
        }
        self.request_full_report();
        Ok(())
    }

    async fn write(&mut self, tiles: &[(Slot, &Block)]) -> Result<()> {
        self.admit(tiles.iter().map(|(_, block)| block.last_state()).max().unwrap_or(1));
        self.present().write(tiles).await?;
        self.request_full_report();
        Ok(())
    }

    async fn read(&mut self, slots: &[Slot]) -> Result<Vec<Block>> {
        self.present().read(slots).await
    }

    async fn stats(&mut self, tiles: &[SlotAndCoord]) -> Result<Stats> {
        self.present().stats(tiles).await
    }

    async fn sample(
        &mut self,
        tiles: &[SlotAndCoord],
        sample_grid: SampleGrid,
        colours: &StateColours,
    ) -> Result<Samples> {
        samples::sample(self.backend.gpu(), tiles, sample_grid, |submission, drawing| {
            self.present().draw(submission, drawing, colours);
        })
        .await
    }

    async fn renew_thumbnails(&mut self, slots: &[Slot], colours: &StateColours) -> Result<()> {
        let present = Present { bit_tiles: &self.bit_tiles, parity: self.stepper.parity };
        self.thumbnails
            .renew(self.backend.gpu(), present.parity, slots, |submission, drawing| {
                present.draw(submission, drawing, colours);
            })
            .await
    }

    async fn sample_thumbnails(&mut self, tiles: &[SlotAndCoord], sample_grid: SampleGrid) -> Result<Samples> {
        self.thumbnails.sample(self.backend.gpu(), self.parity(), tiles, sample_grid).await
    }

    fn updates(&self) -> u64 {
        self.updates
    }
}
