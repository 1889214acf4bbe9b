//! The speed as the user sets it.

use std::cmp::Ordering;
use std::time::Duration;

use teralife_session::Speed;

/// With no delay, steps come at about the rate that the eye can follow. More speed comes from longer steps.
const SHORTEST_INTERVAL: Duration = Duration::from_micros(16_667);

#[derive(Clone, Copy, PartialEq)]
pub struct SpeedSetting {
    pub delay_ms: u16,
    /// Generations a step. If the machine cannot keep up, the world runs as fast as it can.
    pub stride: u64,
}

impl SpeedSetting {
    /// The setting for about so many generations a second.
    pub(super) fn nearest_to(rate: f64) -> Self {
        match rate * SHORTEST_INTERVAL.as_secs_f64() {
            ..1.0 => Self { delay_ms: (1000.0 / rate).round().min(60_000.0) as u16, stride: 1 },
            stride => Self { delay_ms: 0, stride: stride.round() as u64 },
        }
    }

    /// First shortens the delay, then lengthens the step. It stops at the stride that the user has chosen, such as a gun's period.
    pub(super) fn faster(self, chosen_stride: u64) -> Self {
        match self.delay_ms {
            0 if (self.stride.saturating_add(1)..self.stride.saturating_mul(2)).contains(&chosen_stride) => {
                Self { stride: chosen_stride, ..self }
            }
            0 => Self { stride: self.stride.checked_mul(2).unwrap_or(self.stride), ..self },
            delay => Self { delay_ms: if delay < 64 { 0 } else { delay / 2 }, ..self },
        }
    }

    pub(super) fn slower(self) -> Self {
        match self.stride {
            1 => Self { delay_ms: self.delay_ms.saturating_mul(2).clamp(32, 60_000), ..self },
            stride => Self { stride: stride / 2, ..self },
        }
    }

    /// Golly's steps are the powers of a base. This gives the next of those on the way to `plain`.
    pub(super) fn in_powers_of(self, base: u64, plain: Self) -> Self {
        let stride = match plain.stride.cmp(&self.stride) {
            _ if base < 2 => None,
            Ordering::Greater => base.checked_pow(self.stride.max(1).ilog(base) + 1).or(Some(self.stride)),
            Ordering::Less => Some(base.pow((self.stride - 1).max(1).ilog(base))),
            Ordering::Equal => None,
        };
        Self { stride: stride.unwrap_or(plain.stride), ..plain }
    }

    pub fn generations_a_second(self) -> f64 {
        let Speed { interval, stride } = self.speed();
        stride as f64 / interval.as_secs_f64()
    }

    pub(super) fn speed(self) -> Speed {
        Speed {
            interval: Duration::from_millis(self.delay_ms.into()).max(SHORTEST_INTERVAL),
            stride: self.stride.max(1),
        }
    }
}
