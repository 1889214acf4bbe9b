//! Work for the GPU, and the proof that it has run.
//!
//! A GPU can drop work without a word: Metal ends a command buffer that takes too long, and wgpu takes that for
//! finished. So every dispatch adds one to a count on the GPU, and every read-back brings that count along. It must
//! equal the number of dispatches that had been sent by then.

use parking_lot::{Mutex, MutexGuard};
use teralife_shaders as shaders;
use wgpu::BufferUsages;

use super::gpu::Gpu;
use super::kernel::{JOB_GROUP, Kernel, OUTPUT, Shader, layout};

/// A dispatch is limited to 65,535 groups a dimension, so a longer one is folded at this width.
pub const GROUPS_ACROSS: usize = 1 << 15;

const TICK: Shader = Shader { name: "tick", constants: |_| {}, files: &[shaders::TICK], bindings: &[] };

/// The count of a GPU's dispatches, on both sides. It wraps.
pub(super) struct Dispatches {
    pub layout: wgpu::BindGroupLayout,
    pub run: wgpu::Buffer,
    bindings: wgpu::BindGroup,
    /// It is locked during a submission, so that it goes in the order of the queue.
    sent: Mutex<u32>,
}

impl Dispatches {
    pub fn new(device: &wgpu::Device) -> Self {
        let label = Some("dispatches run");
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let run = device.create_buffer(&wgpu::BufferDescriptor { label, size: 4, usage, mapped_at_creation: false });
        let layout = layout(device, "dispatches run", &[OUTPUT]);
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: run.as_entire_binding() }];
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout: &layout, entries });
        Self { layout, run, bindings, sent: Mutex::default() }
    }
}

/// While this exists, every submission waits.
pub struct Hold<'a> {
    _sent: MutexGuard<'a, u32>,
}

impl Gpu {
    /// A window can be resized only while its device is idle.
    pub fn hold_submissions(&self) -> Hold<'_> {
        Hold { _sent: self.dispatches.sent.lock() }
    }
}

/// Dispatches and copies, in order.
pub struct Submission<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) label: &'static str,
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    dispatches: u32,
}

impl<'a> Submission<'a> {
    pub fn new(gpu: &'a Gpu, label: &'static str) -> Self {
        let encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
        Self { gpu, label, pass: None, encoder, dispatches: 0 }
    }

    /// Gives the encoder for a copy. That ends the pass, with its bindings.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        &mut self.encoder
    }

    fn pass(&mut self) -> &mut wgpu::ComputePass<'static> {
        self.pass.get_or_insert_with(|| {
            let mut timer = self.gpu.timer.lock();
            let timestamp_writes = timer.as_mut().map(|timer| timer.next_pass(&self.gpu.device));
            let descriptor = wgpu::ComputePassDescriptor { label: Some(self.label), timestamp_writes };
            let mut pass = self.encoder.begin_compute_pass(&descriptor).forget_lifetime();
            pass.set_bind_group(0, &self.gpu.dispatches.bindings, &[]);
            pass
        })
    }

    /// Sets the bind group that several kernels share.
    pub fn bind_shared(&mut self, bindings: &wgpu::BindGroup, offsets: &[u32]) {
        self.pass().set_bind_group(1, bindings, offsets);
    }

    /// Sets what the next dispatch runs.
    fn begin_dispatch(&mut self, kernel: &Kernel, own: Option<&wgpu::BindGroup>) -> &mut wgpu::ComputePass<'static> {
        self.dispatches += 1;
        let pass = self.pass();
        pass.set_pipeline(&kernel.pipeline);
        if let Some(own) = own {
            pass.set_bind_group(kernel.own_group, own, &[]);
        }
        pass
    }

    /// Runs at least so many groups, for a shader that goes by `invocation_index`.
    pub fn dispatch(&mut self, kernel: &Kernel, own: Option<&wgpu::BindGroup>, groups: usize) {
        let groups = groups.max(1);
        self.dispatch_grid(kernel, own, [groups.min(GROUPS_ACROSS) as u32, groups.div_ceil(GROUPS_ACROSS) as u32]);
    }

    pub fn dispatch_grid(&mut self, kernel: &Kernel, own: Option<&wgpu::BindGroup>, [across, down]: [u32; 2]) {
        self.begin_dispatch(kernel, own).dispatch_workgroups(across, down, 1);
    }

    /// The size in `buffer` must have at least one group.
    pub fn dispatch_indirect(
        &mut self,
        kernel: &Kernel,
        own: Option<&wgpu::BindGroup>,
        buffer: &wgpu::Buffer,
        offset: u64,
    ) {
        self.begin_dispatch(kernel, own).dispatch_workgroups_indirect(buffer, offset);
    }

    /// Runs at least `invocations` of a kernel whose groups have `JOB_GROUP`.
    pub fn dispatch_jobs(&mut self, kernel: &Kernel, own: &wgpu::BindGroup, invocations: usize) {
        self.dispatch(kernel, Some(own), invocations.div_ceil(JOB_GROUP));
    }

    /// The same for a shader, on these resources.
    pub fn run(&mut self, shader: &Shader, resources: &[wgpu::BindingResource<'_>], invocations: usize) {
        let kernel = self.gpu.kernel_of(shader);
        self.dispatch_jobs(&kernel, &self.gpu.bind(shader.name, &kernel.own_layout, resources), invocations);
    }

    pub(super) fn tick(&mut self) {
        self.dispatch(&self.gpu.kernel_of(&TICK), None, 1);
    }

    /// The next read-back will prove that all of this has run.
    pub fn submit(mut self) -> wgpu::SubmissionIndex {
        self.tick();
        self.send().0
    }

    /// Also gives the count that the GPU must have afterwards.
    pub(super) fn send(self) -> (wgpu::SubmissionIndex, u32) {
        drop(self.pass);
        let commands = self.encoder.finish();
        let mut sent = self.gpu.dispatches.sent.lock();
        *sent = sent.wrapping_add(self.dispatches);
        (self.gpu.queue.submit([commands]), *sent)
    }
}
