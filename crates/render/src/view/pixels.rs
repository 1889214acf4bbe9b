//! A picture's pixels, wherever they were shaded.

use image::RgbaImage;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
#[cfg(feature = "gpu")]
use teralife_gpu::device::Bitmap;

pub enum Pixels {
    Host(RgbaImage),
    /// They are on the window's device, or in a browser on the worker's.
    #[cfg(feature = "gpu")]
    Gpu(super::GpuPixels),
    /// This is how those of a worker's device reach the page.
    #[cfg(feature = "gpu")]
    Bitmap(Bitmap),
}

impl Pixels {
    pub fn on_host(&self) -> Option<&RgbaImage> {
        match self {
            Self::Host(image) => Some(image),
            #[cfg(feature = "gpu")]
            Self::Gpu(_) | Self::Bitmap(_) => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Sent<'a> {
    Host(u32, u32, #[serde(with = "serde_bytes")] &'a [u8]),
    #[cfg(feature = "gpu")]
    Bitmap(u32),
}

impl Serialize for Pixels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sent = match self {
            Self::Host(image) => Some(Sent::Host(image.width(), image.height(), image)),
            #[cfg(feature = "gpu")]
            Self::Gpu(pixels) => pixels.send().map(Sent::Bitmap),
            #[cfg(feature = "gpu")]
            Self::Bitmap(_) => None,
        };
        sent.ok_or_else(|| ser::Error::custom("the picture cannot leave its GPU"))?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Pixels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pixels = match Sent::deserialize(deserializer)? {
            Sent::Host(width, height, bytes) => RgbaImage::from_raw(width, height, bytes.into()).map(Self::Host),
            #[cfg(feature = "gpu")]
            Sent::Bitmap(number) => Bitmap::take(number).map(Self::Bitmap),
        };
        pixels.ok_or_else(|| de::Error::custom("a picture lacks some pixels"))
    }
}
