//! Both give `None` for no values.

pub fn mean(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let (count, sum) = (values.into_iter()).fold((0.0, 0.0), |(n, sum), v| (n + 1.0, sum + v));
    (count > 0.0).then(|| sum / count)
}

/// The upper one, of an even number.
pub fn median(mut values: Vec<f32>) -> Option<f32> {
    let middle = Some(values.len() / 2).filter(|_| !values.is_empty())?;
    Some(*values.select_nth_unstable_by(middle, f32::total_cmp).1)
}
