#[macro_export]
macro_rules! tune {
    ($n:literal, $d:expr) => {{
        static V: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| {
            std::env::var($n).map_or($d as f64, |v| v.parse().unwrap())
        });
        *V
    }};
}
