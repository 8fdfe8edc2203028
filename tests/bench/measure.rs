//! Taking times, and printing them.

use std::hint::black_box;
use std::time::Instant;

/// The seconds that `work` takes. Dropping its result is not counted.
pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    let _result = black_box(work());
    started.elapsed().as_secs_f64()
}

/// Measurements of one thing, sorted.
pub struct Samples(Vec<f64>);

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(samples: I) -> Self {
        let mut samples = Vec::from_iter(samples);
        samples.sort_by(f64::total_cmp);
        Self(samples)
    }
}

impl Samples {
    pub fn quantile(&self, fraction: f64) -> f64 {
        self.0[((self.0.len() - 1) as f64 * fraction).round() as usize]
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }
}

/// Runs the product and its baseline in turn, so that both meet the same noise. Each returns seconds,
/// and gets the number of the round. The first round is a warm-up.
pub fn compare(
    label: &str,
    target: f64,
    rounds: u32,
    mut ours: impl FnMut(u32) -> f64,
    mut baseline: impl FnMut(u32) -> f64,
) {
    let pairs: Vec<_> = (0..=rounds)
        .map(|round| (ours(round), baseline(round)))
        .collect();
    let pairs = &pairs[1..];
    report(
        label,
        &pairs.iter().map(|pair| pair.0).collect(),
        pairs
            .iter()
            .map(|pair| pair.1)
            .collect::<Samples>()
            .median(),
        target,
    );
}

pub fn report(label: &str, ours: &Samples, baseline: f64, target: f64) {
    let ratio = ours.median() / baseline;
    let [median, slow, baseline] = [ours.median(), ours.quantile(0.95), baseline].map(time);
    let verdict = if ratio > target { "  missed" } else { "" };
    println!(
        "{label:<52} {median:>10} {slow:>10} {baseline:>10} {ratio:>6.2}x {target:>6.2}x{verdict}"
    );
}

pub fn time(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}
