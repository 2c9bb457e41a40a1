//! Numbers with a decimal point or a decimal comma.

/// Up to this many digits, they and their power of ten are exact, so the quotient is rounded rightly.
const EXACT_DIGITS: usize = 15;

const POWERS_OF_TEN: [f64; EXACT_DIGITS + 1] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];

/// A finite number, and its decimal mark if it has one.
#[inline]
pub fn parse(text: &str) -> Option<(f64, Option<u8>)> {
    short_and_unsigned(text.as_bytes()).or_else(|| in_any_form(text))
}

/// Nearly every timing is such a number.
#[inline]
fn short_and_unsigned(text: &[u8]) -> Option<(f64, Option<u8>)> {
    if text.len() > EXACT_DIGITS || !text.first()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut mark, mut decimals) = (0_i64, None, 0);
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add(i64::from(byte - b'0')),
            b'.' | b',' if mark.is_none() => {
                (mark, decimals) = (Some(byte), text.len() - index - 1)
            }
            _ => return None,
        }
    }
    Some((digits as f64 / POWERS_OF_TEN[decimals], mark))
}

#[cold]
fn in_any_form(text: &str) -> Option<(f64, Option<u8>)> {
    let mark = text.bytes().find(|byte| matches!(byte, b'.' | b','));
    let number: f64 = text.replace(',', ".").parse().ok()?;
    number.is_finite().then_some((number, mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_way_agrees_with_the_standard_library() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let length = rng.usize(0..20);
            let mut character = || char::from(b"001234567899012345678.,-e"[rng.usize(..25)]);
            let text: String = (0..length).map(|_| character()).collect();
            assert_eq!(parse(&text), in_any_form(&text), "{text}");
        }
    }
}
