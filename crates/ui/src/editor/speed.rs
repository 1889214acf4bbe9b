//! The speed as the user sets it.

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

    /// First shortens the delay, then lengthens the step to the next power of `base`. Without one the step doubles, but
    /// stops at the stride that the user has chosen, such as a gun's period.
    pub(super) fn faster(self, chosen_stride: u64, base: Option<u64>) -> Self {
        let stride = match base {
            _ if self.delay_ms > 0 => {
                return Self { delay_ms: if self.delay_ms < 64 { 0 } else { self.delay_ms / 2 }, ..self };
            }
            Some(base) => base.checked_pow(self.stride.max(1).ilog(base) + 1),
            None if self.stride < chosen_stride => Some(self.stride.saturating_mul(2).min(chosen_stride)),
            None => self.stride.checked_mul(2),
        };
        Self { stride: stride.unwrap_or(self.stride), ..self }
    }

    pub(super) fn slower(self, base: Option<u64>) -> Self {
        match (self.stride, base) {
            (..=1, _) => Self { delay_ms: self.delay_ms.saturating_mul(2).clamp(32, 60_000), ..self },
            (stride, Some(base)) => Self { stride: base.pow((stride - 1).ilog(base)), ..self },
            (stride, None) => Self { stride: stride / 2, ..self },
        }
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
