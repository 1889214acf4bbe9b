//! The table that `teralife bench` prints of its workloads, and the sentence that sums it up.

use teralife_core::error::Result;
use teralife_engine::SharedBackend;

use super::console::say;
use crate::bench::Measurement;

/// Engines that differ by less than this are called equally fast.
const NOTICEABLE: f64 = 1.1;

pub struct Table {
    is_shown: bool,
    engines: Vec<String>,
    pub rows: Vec<Measurement>,
}

impl Table {
    pub fn new(backends: &[SharedBackend], is_shown: bool) -> Self {
        Self { is_shown, engines: backends.iter().map(ToString::to_string).collect(), rows: Vec::new() }
    }

    pub fn head(&self, backends: &[SharedBackend]) -> Result<()> {
        if self.is_shown {
            for backend in backends {
                let is_software = backend.adapter().is_some() && !backend.has_hardware_gpu();
                say!("{backend}{}", if is_software { ", a software driver" } else { "" })?;
            }
            say!(
                "\nWorkload                       Engine    Seconds    on GPU   on host  Generations/s  G updates/s  ×textbook      ×Golly  Digest"
            )?;
        }
        Ok(())
    }

    /// A rate of cell updates is shown only where it means something.
    pub fn add(&mut self, row: Measurement, has_rate: bool) -> Result<()> {
        let shown = |value: Option<f64>| {
            value.map_or("-".into(), |value| format!("{value:.*}", if value < 100.0 { 2 } else { 0 }))
        };
        let engine = self.label(&row.engine);
        let rate = has_rate.then_some(row.cell_updates_per_second);
        let textbook = rate.zip(row.textbook_cell_updates_per_second).map(|(rate, textbook)| rate / textbook);
        let [rate, textbook, golly] =
            [rate.map(|rate| rate / 1e9), textbook, row.quicklife_seconds.map(|seconds| seconds / row.seconds)]
                .map(shown);
        let [on_gpu, on_host] =
            [row.gpu_seconds, row.host_seconds].map(|part| part.map_or("-".into(), |seconds| format!("{seconds:.4}")));
        let speed = row.generations as f64 / row.seconds;
        let verdict = if row.correct { "ok" } else { "WRONG" };
        if self.is_shown {
            say!(
                "{:<30} {engine:<8} {:>8.4} {on_gpu:>9} {on_host:>9} {speed:>14.0} {rate:>12} {textbook:>10} {golly:>11}  {verdict}",
                row.workload,
                row.seconds
            )?;
        }
        self.rows.push(row);
        Ok(())
    }

    /// The engines that the head names are called by their kind, and other CPUs by what sets them apart.
    fn label(&self, engine: &str) -> String {
        let (kind, details) = engine.split_once(": ").unwrap_or((engine, ""));
        let (instruction_set, _) = details.split_once(',').unwrap_or_default();
        if self.engines.iter().any(|named| named == engine) {
            kind.into()
        } else if self.engines.iter().any(|named| named.starts_with(&format!("{kind}: {instruction_set},"))) {
            format!("{kind}×1")
        } else {
            instruction_set.into()
        }
    }

    /// Compares the GPU with the CPU, if both were timed.
    pub fn verdict(&self) -> Option<String> {
        let rows_of = |kind: &'static str| self.rows.iter().filter(move |row| self.label(&row.engine) == kind);
        let speed =
            |gpu: &Measurement| Some(rows_of("cpu").find(|cpu| cpu.workload == gpu.workload)?.seconds / gpu.seconds);
        let mut speeds: Vec<(f64, &str)> =
            rows_of("gpu").filter_map(|gpu| Some((speed(gpu)?, gpu.workload.as_str()))).collect();
        speeds.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some(match speeds[..] {
            [] => return None,
            [(speed, _)] => format!("On this world the GPU is {} the CPU.", compared(speed)),
            [(worst, worst_name), .., (best, best_name)] => format!(
                "At its best ({best_name}) the GPU is {} the CPU, and at its worst ({worst_name}) {} the CPU.",
                compared(best),
                compared(worst)
            ),
        })
    }
}

fn compared(speed: f64) -> String {
    let times = |ratio: f64| format!("{ratio:.*} times", usize::from(ratio < 10.0));
    match speed {
        NOTICEABLE.. => format!("{} as fast as", times(speed)),
        _ if speed * NOTICEABLE > 1.0 => "about as fast as".into(),
        _ => format!("{} as slow as", times(1.0 / speed)),
    }
}
