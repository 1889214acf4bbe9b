//! The usual shape of work for the GPU: one compute pass, perhaps followed by a copy.

use super::gpu::Gpu;

pub struct Submission<'a> {
    gpu: &'a Gpu,
    pub pass: wgpu::ComputePass<'static>,
    encoder: wgpu::CommandEncoder,
}

impl<'a> Submission<'a> {
    pub fn new(gpu: &'a Gpu, label: &str) -> Self {
        Self::continuing(gpu, label, gpu.encoder(label))
    }

    /// The pass comes after what `encoder` holds already.
    pub fn continuing(gpu: &'a Gpu, label: &str, mut encoder: wgpu::CommandEncoder) -> Self {
        let mut timer = gpu.timer.lock();
        let timestamp_writes = timer.as_mut().map(|timer| timer.next_pass(&gpu.device));
        let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes };
        let pass = encoder.begin_compute_pass(&descriptor).forget_lifetime();
        Self { gpu, pass, encoder }
    }

    /// Ends the pass, so that a copy can follow it.
    pub fn into_encoder(self) -> wgpu::CommandEncoder {
        drop(self.pass);
        self.encoder
    }

    pub fn submit(self) -> wgpu::SubmissionIndex {
        self.gpu.submit(self.into_encoder())
    }
}
