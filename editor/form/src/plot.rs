//! A line through evenly spaced values, thinned to what there is room for.

/// What to draw for some values.
#[derive(Debug, PartialEq)]
pub struct Plot {
    /// From left to right. One that is not finite is a gap.
    pub points: Vec<f32>,
    /// The least and the greatest finite value, if there is one.
    pub bounds: Option<[f32; 2]>,
}

impl Plot {
    /// With more than `most` values, each run of them gives its two extremes, so no spike is lost.
    pub fn new(values: &[f32], most: usize) -> Self {
        let mut points = Vec::new();
        if values.len() <= most {
            points.extend(values);
        } else {
            for run in values.chunks(values.len().div_ceil((most / 2).max(1))) {
                let [low, high] = extremes(run).unwrap_or_default();
                points.extend([run[low.min(high)], run[low.max(high)]]);
            }
        }
        let bounds = extremes(&points).map(|ends| ends.map(|at| points[at]));
        Self { points, bounds }
    }
}

/// The indices of the least and the greatest finite value.
fn extremes(values: &[f32]) -> Option<[usize; 2]> {
    let mut finite = (0..values.len()).filter(|&at| values[at].is_finite());
    let first = finite.next()?;
    Some(finite.fold([first; 2], |[low, high], at| {
        let low = if values[at] < values[low] { at } else { low };
        [low, if values[at] > values[high] { at } else { high }]
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_spikes_and_gaps() {
        let mut values = vec![0.0; 9000];
        (values[10], values[11], values[12]) = (7.0, -3.0, f32::INFINITY);
        values[3000..6000].fill(f32::NAN);
        let plot = Plot::new(&values, 6);
        assert_eq!(
            format!("{:?}", plot.points),
            "[7.0, -3.0, NaN, NaN, 0.0, 0.0]"
        );
        assert_eq!(plot.bounds, Some([-3.0, 7.0]));
        assert_eq!(Plot::new(&[f32::NAN], 6).bounds, None);
    }
}
