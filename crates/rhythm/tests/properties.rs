//! What holds of features and decisions for any input, tried on seeded random ones.

use fastrand::Rng;
use ksd_rhythm::decision::Account;
use ksd_rhythm::evidence::Preset;
use ksd_rhythm::features::timings;
use ksd_rhythm::simulated::Typist;
use ksd_rhythm::strikes::{SittingId, TRIES};
use ksd_rhythm::typing::Position;
use ksd_rhythm::{
    Attempt, Finding, Key, Keyboard, Keystroke, Micros, Next, Profile, Sample, Sitting, Stage,
    Standing, Typing, UnixTime,
};

const CHARACTERS: usize = 9;

fn random_strokes(rng: &mut Rng, start: i64) -> Vec<Keystroke> {
    let mut down = start;
    let stroke = |_| {
        down += rng.i64(0..2_000_000);
        let up = Some(Micros(down + rng.i64(0..600_000))).filter(|_| rng.u8(..10) > 0);
        Keystroke {
            key: Key(rng.u16(16..26)),
            down: Micros(down),
            up,
        }
    };
    (0..=CHARACTERS).map(stroke).collect()
}

#[test]
fn each_feature_is_its_difference_of_times_whenever_the_typing_began() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let start = rng.i64(0..1 << 50);
        let strokes = random_strokes(&mut rng, start);
        let typing = Typing::from_keystrokes(&strokes);
        for (pair, timings) in strokes.windows(2).zip(timings(&typing).skip(1)) {
            let (before, this) = (pair[0], pair[1]);
            for (measured, from, to) in [
                (timings.dwell, Some(this.down), this.up),
                (timings.down_down, Some(before.down), Some(this.down)),
                (timings.flight, before.up, Some(this.down)),
                (timings.up_up, before.up, this.up),
            ] {
                let expected = from
                    .zip(to)
                    .map(|(from, to)| to.micros_since(from) as f32 / 1e6);
                assert_eq!(measured.is_some(), expected.is_some());
                assert!(
                    measured
                        .zip(expected)
                        .is_none_or(|(a, b)| (a - b).abs() < 2e-4)
                );
            }
        }
    }
}

fn random_attempt(rng: &mut Rng, owner: &mut Typist) -> Attempt {
    let mut positions = match rng.u8(..8) {
        0 => return Attempt::Unseen,
        1 => return Attempt::Mistyped,
        2 => Typing::from_keystrokes(&random_strokes(rng, 0)),
        3 | 4 => Typist::new(rng.u64(..)).typing(CHARACTERS),
        _ => owner.typing(CHARACTERS),
    }
    .positions()
    .to_vec();
    positions[..rng.usize(..3)].fill(Position::UNSEEN);
    Attempt::Typed(Sample {
        keyboard: Keyboard {
            product: rng.u16(..2),
            ..Keyboard::default()
        },
        typing: Typing::new(positions),
    })
}

#[test]
fn whatever_happens_only_a_match_passes_under_enforce_and_everything_does_outside_it() {
    let threshold = Preset::default().threshold();
    let (mut enforced_passes, mut exhausted) = (0, 0);
    for seed in 0..30 {
        let (mut rng, mut owner) = (Rng::with_seed(seed), Typist::new(seed));
        let (mut standing, mut profile) = (Standing::default(), Profile::default());
        let mut sitting = Sitting::new(SittingId(0));
        for step in 0..200 {
            // The clock jumps about, in both directions.
            let now = UnixTime(rng.u64(..30 * UnixTime::DAY));
            standing.enforced = step >= 60 && rng.u8(..10) > 0;
            if rng.u8(..3) == 0 {
                sitting = Sitting::new(SittingId(step));
            }
            let (stage, strikes) = (standing.stage(now), standing.strikes.count());
            let learnt = |profile: &Profile| format!("{:?}", profile.keyboards());
            let before = learnt(&profile);
            let mut account = Account {
                standing: &mut standing,
                profile: &mut profile,
                default_threshold: threshold,
                now,
            };
            let attempt = match step {
                ..60 => Attempt::Typed(Sample {
                    keyboard: Keyboard::default(),
                    typing: owner.typing(CHARACTERS),
                }),
                _ => random_attempt(&mut rng, &mut owner),
            };
            let decision = sitting.decide(&mut account, attempt);
            assert!(
                decision.score.is_none_or(f32::is_finite)
                    && account.standing.strikes.count() <= TRIES
            );
            if stage != Stage::Enforce {
                assert_eq!(decision.next, Next::Pass);
            } else if decision.next == Next::Pass {
                assert!(strikes < TRIES && decision.score.is_some_and(|score| score >= threshold));
                enforced_passes += 1;
            } else {
                let is_free = matches!(decision.finding, Finding::Unseen | Finding::Exhausted);
                assert_eq!(
                    account.standing.strikes.count(),
                    strikes + usize::from(!is_free)
                );
                assert_eq!(learnt(account.profile), before);
                exhausted += usize::from(decision.finding == Finding::Exhausted);
                if rng.u8(..6) == 0 {
                    sitting.vouch(&mut account);
                }
            }
        }
    }
    assert!(
        enforced_passes > 100 && exhausted > 100,
        "{enforced_passes} {exhausted}"
    );
}

#[test]
fn a_first_try_passes_exactly_when_it_reaches_the_threshold() {
    let mut owner = Typist::new(1);
    let mut sample = || Sample {
        keyboard: Keyboard::default(),
        typing: owner.typing(CHARACTERS),
    };
    let mut profile = Profile::default();
    (0..20).for_each(|_| _ = profile.learn(sample(), UnixTime(0).day(), true));
    let probe = sample();
    let score = profile.score(&probe).unwrap();
    for (threshold, next) in [(score - 0.01, Next::Pass), (score + 0.01, Next::Retype)] {
        let mut account = Account {
            standing: &mut Standing {
                enforced: true,
                ..Standing::default()
            },
            profile: &mut profile.clone(),
            default_threshold: threshold,
            now: UnixTime(0),
        };
        let decision =
            Sitting::new(SittingId(0)).decide(&mut account, Attempt::Typed(probe.clone()));
        assert_eq!(decision.next, next);
    }
}
