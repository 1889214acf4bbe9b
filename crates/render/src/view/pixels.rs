//! A picture's pixels, wherever they were shaded.

use image::RgbaImage;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Pixels {
    Host(#[serde(with = "as_bytes")] RgbaImage),
    /// Only a front end that has given the renderer its GPU gets these, so they are never sent to another process.
    #[cfg(feature = "gpu")]
    #[serde(skip)]
    Gpu(super::GpuPixels),
}

impl Pixels {
    pub fn on_host(&self) -> Option<&RgbaImage> {
        match self {
            Self::Host(image) => Some(image),
            #[cfg(feature = "gpu")]
            Self::Gpu(_) => None,
        }
    }
}

mod as_bytes {
    use image::RgbaImage;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(image: &RgbaImage, serializer: S) -> Result<S::Ok, S::Error> {
        (image.width(), image.height(), image.as_raw()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<RgbaImage, D::Error> {
        let (width, height, bytes) = Deserialize::deserialize(deserializer)?;
        RgbaImage::from_raw(width, height, bytes).ok_or_else(|| serde::de::Error::custom("a picture lacks some pixels"))
    }
}
