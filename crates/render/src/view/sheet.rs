//! What trails and water remember: a value for each sample in view.

use bytemuck::Pod;
use glam::UVec2;
#[cfg(feature = "gpu")]
use teralife_gpu::device::GpuArray;

/// It is kept where it was last worked on, and values that were never set are zero.
#[derive(Default)]
pub struct Sheet<T> {
    pub size: UVec2,
    /// They lie row by row. There are none while the sheet is on a GPU, or still blank.
    pub(super) values: Vec<T>,
    #[cfg(feature = "gpu")]
    pub(super) on_gpu: Option<GpuArray>,
}

/// For each column and each row of a new sheet, the one of the old sheet that it takes its values from.
pub type Sources = [Vec<Option<u32>>; 2];

impl<T: Pod + Default> Sheet<T> {
    pub fn blank(size: UVec2) -> Self {
        Self { size, ..Self::default() }
    }

    pub fn length(&self) -> usize {
        self.size.as_usizevec2().element_product()
    }

    /// A sheet that is lost with its GPU is blank again.
    pub async fn on_host(&mut self) -> &mut [T] {
        #[cfg(feature = "gpu")]
        if let Some(array) = self.on_gpu.take() {
            self.values = array.to_host().await.unwrap_or_default();
        }
        self.values.resize(self.length(), T::default());
        &mut self.values
    }

    /// Makes it the sheet for another view. `shaders/view/rearrange.wgsl` computes the same.
    pub async fn rearrange(&mut self, sources: &Sources) {
        let [columns, rows] = sources;
        let size = UVec2::new(columns.len() as u32, rows.len() as u32);
        #[cfg(feature = "gpu")]
        if let Some(array) = &self.on_gpu {
            let on_gpu = super::gpu::rearranged::<T>(array, self.size.x, sources).await.ok();
            *self = Self { on_gpu, ..Self::blank(size) };
            return;
        }
        let mut new = Self::blank(size);
        if !self.values.is_empty() {
            let value =
                |column: Option<u32>, row: Option<u32>| Some(self.values[(row? * self.size.x + column?) as usize]);
            let rows = rows.iter().flat_map(|&row| columns.iter().map(move |&column| value(column, row)));
            new.values = rows.map(Option::unwrap_or_default).collect();
        }
        *self = new;
    }
}
