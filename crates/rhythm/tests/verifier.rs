//! The shipped verifier and the profile around it at their limits, with simulated typists.

use ksd_rhythm::habit::figure;
use ksd_rhythm::history::MAX_TYPINGS;
use ksd_rhythm::profile::MAX_CANDIDATES;
use ksd_rhythm::simulated::Typist;
use ksd_rhythm::time::Day;
use ksd_rhythm::typing::{MAX_CHARACTERS, Position};
use ksd_rhythm::{Key, Keyboard, Keystroke, Micros, Profile, Sample, Typing};

fn sample(typing: Typing) -> Sample {
    let keyboard = Keyboard {
        name: "A keyboard with a name as long as they come, by a maker of long names".into(),
        ..Keyboard::default()
    };
    Sample { keyboard, typing }
}

fn profile_of(typings: impl IntoIterator<Item = Typing>) -> Profile {
    let mut profile = Profile::default();
    for (number, typing) in (0..).zip(typings) {
        profile.learn(sample(typing), Day(20_000 + number / 10), true);
    }
    profile
}

/// Every key is held for `dwell` milliseconds, and pressed `gap` after the one before.
fn metronome(characters: usize, dwell: f64, gap: f64) -> Typing {
    let stroke = |n| Keystroke {
        key: Key(30),
        down: Micros::from_millis(n as f64 * gap),
        up: Some(Micros::from_millis(n as f64 * gap + dwell)),
    };
    Typing::from_keystrokes(&(0..=characters).map(stroke).collect::<Vec<_>>())
}

#[test]
fn owners_score_above_zero_and_most_strangers_below_at_every_length_and_history() {
    for characters in [6, 11, 40, MAX_CHARACTERS] {
        for typings in [10, MAX_TYPINGS] {
            let mut owner = Typist::new(1);
            let profile = profile_of((0..typings).map(|_| owner.typing(characters)));
            let is_taken = |typing| profile.score(&sample(typing)).unwrap() > 0.0;
            assert!((0..20).all(|_| is_taken(owner.typing(characters))));
            let taken = (2..42).filter(|&n| is_taken(Typist::new(n).typing(characters)));
            assert!(
                taken.count() <= 4,
                "{characters} characters, {typings} typings"
            );
        }
    }
}

#[test]
fn a_typing_without_its_first_keys_still_tells_owner_from_stranger() {
    let mut owner = Typist::new(1);
    let profile = profile_of((0..30).map(|_| owner.typing(12)));
    let [owner, stranger] = [owner, Typist::new(2)].map(|mut typist| {
        let mut positions = typist.typing(12).positions().to_vec();
        positions[..4].fill(Position::UNSEEN);
        profile.score(&sample(Typing::new(positions))).unwrap()
    });
    assert!(owner > 2.0 && stranger < -2.0, "{owner} {stranger}");
}

#[test]
fn no_extreme_typing_passes_for_an_owner() {
    for (seed, characters) in (0..20).zip([6, 10, MAX_CHARACTERS].into_iter().cycle()) {
        let mut owner = Typist::new(seed);
        let profile = profile_of((0..30).map(|_| owner.typing(characters)));
        for (dwell, gap) in [
            (0.0, 0.0),
            (1.0, 2.0),
            (2900.0, 1.0),
            (1.0, 2900.0),
            (2900.0, 2900.0),
            (20.0, 4000.0),
            (4000.0, 4000.0),
        ] {
            let mut positions = metronome(characters, dwell, gap).positions().to_vec();
            positions.iter_mut().for_each(|p| p.key = Key::UNKNOWN);
            let score = profile.score(&sample(Typing::new(positions))).unwrap();
            assert!(
                score < 0.0,
                "typist {seed}, dwell {dwell}, gap {gap}: {score}"
            );
        }
    }
}

#[test]
fn odd_histories_give_finite_scores_and_figures() {
    let unseen = || Typing::new(vec![Position::UNSEEN; 9]);
    let odd = || {
        [
            metronome(8, 0.0, 0.0),
            metronome(8, 3000.0, 0.0),
            metronome(0, 80.0, 200.0),
            unseen(),
            Typing::new(Vec::new()),
        ]
    };
    for typing in odd() {
        let profile = profile_of(vec![typing; 30]);
        for probe in odd() {
            assert!(profile.score(&sample(probe)).unwrap().is_finite());
        }
        for row in figure(&profile.keyboards()[0].1) {
            assert!((row.skewness + row.kurtosis_slope + row.prediction_error).is_finite());
        }
    }
}

#[test]
fn the_figure_follows_the_flights() {
    let gaps = [180.0, 220.0].into_iter().cycle().take(60);
    let profile = profile_of(gaps.map(|gap| metronome(8, 80.0, gap)));
    let rows = figure(&profile.keyboards()[0].1);
    let last = rows[59];
    assert_eq!(last.typing, 60);
    for (value, expected) in [
        (last.mean, 120.0),
        (last.variance, 400.0),
        (last.skewness, 0.0),
        (last.kurtosis, -2.0),
        (last.kurtosis_slope, 0.0),
    ] {
        assert!((value - expected).abs() < 0.01, "{value} for {expected}");
    }
    assert!(last.prediction_error < rows[1].prediction_error);
}

#[test]
fn the_fullest_profile_fits_its_padding_and_reads_back_the_same() {
    // Gaps of two seconds take the most bytes.
    let slowest = || metronome(MAX_CHARACTERS, 500.0, 2000.0);
    let mut profile = profile_of((0..2 * MAX_TYPINGS).map(|_| slowest()));
    (0..MAX_CANDIDATES).for_each(|_| profile.add_candidate(sample(slowest()), Day(20_020)));
    let bytes = postcard::to_allocvec(&profile).unwrap();
    assert!(bytes.len() < 55 * 1024, "{} bytes", bytes.len());
    let read: Profile = postcard::from_bytes(&bytes).unwrap();
    assert_eq!(
        read.score(&sample(slowest())),
        profile.score(&sample(slowest()))
    );
}

#[test]
fn debug_shows_nothing_of_the_password() {
    let [short, long] = [6, 20].map(|length| {
        let mut typist = Typist::new(length as u64);
        format!("{:?}", profile_of((0..20).map(|_| typist.typing(length))))
    });
    assert_eq!(short, long);
}

#[test]
fn no_absurd_motif_passes_for_an_owner() {
    const MILLIS: [f64; 6] = [0.0, 20.0, 80.0, 500.0, 1500.0, 2500.0];
    let mut rng = fastrand::Rng::with_seed(1);
    let profiles = [1, 2, 3].map(|seed| {
        let mut owner = Typist::new(seed);
        profile_of((0..40).map(|_| owner.typing(10)))
    });
    for _ in 0..3000 {
        let mut any = || MILLIS[rng.usize(..MILLIS.len())];
        let motif = [(any(), any()), (any(), any())];
        let mut down = 0.0;
        let stroke = |(n, (gap, dwell)): (u16, (f64, f64))| {
            down += gap;
            Keystroke {
                key: Key(16 + n),
                down: Micros::from_millis(down),
                up: Some(Micros::from_millis(down + dwell)),
            }
        };
        let mut strokes: Vec<_> = (0..11).zip(motif.into_iter().cycle()).map(stroke).collect();
        strokes[10].key = Key::ENTER;
        let probe = sample(Typing::from_keystrokes(&strokes));
        assert!(
            profiles
                .iter()
                .all(|profile| profile.score(&probe).unwrap() < 0.0),
            "{motif:?}"
        );
    }
}
