//! Tries every result of every module, following libpam's rules, to find the ways to succeed.

use std::collections::BTreeSet;

use super::parse::{Action, Kind, Line};

/// What the `verify` line does on this walk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verify {
    Passes,
    Refuses,
    Missing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    /// The line that accepted a password.
    pub password: Option<usize>,
    /// Whether `capture` ran before any module asked for the password.
    pub was_heard: bool,
    /// The line whose success counted most, where no password did.
    pub decided_by: Option<usize>,
    was_asked: bool,
    has_token: bool,
    impression: Impression,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Impression {
    #[default]
    None,
    Good,
    Bad,
}

/// The routes that end in success.
pub fn routes(lines: &[Line], verify: Verify) -> Vec<Route> {
    // Stacks only ever go forward, so each line's arrivals are complete when its turn comes.
    let mut arrivals = vec![BTreeSet::new(); lines.len() + 1];
    arrivals[0].insert(Route::default());
    for (index, line) in lines.iter().enumerate() {
        for route in std::mem::take(&mut arrivals[index]) {
            if line.kind == Kind::Substack {
                arrivals[index + 1].insert(route);
            }
            for &result in results(line, verify, route) {
                let (next, route) = advance(lines, index, result, run(line, index, result, route));
                arrivals[next].insert(route);
            }
        }
    }
    let ended = arrivals.pop().unwrap_or_default().into_iter();
    ended
        .filter(|route| route.impression == Impression::Good)
        .collect()
}

fn results(line: &Line, verify: Verify, route: Route) -> &'static [&'static str] {
    match line.kind {
        Kind::Substack => &[],
        Kind::Capture | Kind::Verify if verify == Verify::Missing => &["module_unknown"],
        Kind::Verify if verify == Verify::Refuses && route.has_token => &["auth_err"],
        Kind::Capture | Kind::Verify => &["ignore"],
        Kind::Permit => &["success"],
        Kind::Deny | Kind::CountsFailure => &["auth_err"],
        Kind::Password => &["success", "auth_err", "user_unknown", "authinfo_unavail"],
        Kind::Auxiliary | Kind::Other => &["success", "auth_err", "ignore"],
    }
}

fn run(line: &Line, index: usize, result: &str, mut route: Route) -> Route {
    match line.kind {
        Kind::Capture if result == "ignore" => {
            route.was_heard |= !route.was_asked;
            route.has_token = true;
        }
        Kind::Password if result == "success" || result == "auth_err" => {
            route.was_asked = true;
            route.has_token |= !line.keeps_password;
            route.password = route.password.or((result == "success").then_some(index));
        }
        Kind::Permit if result == "success" => route.decided_by = route.decided_by.or(Some(index)),
        Kind::Other if result == "success" && line.action(result) != line.action("ignore") => {
            let only_optional =
                line.action(result) == Action::Ok && line.action("auth_err") == Action::Ignore;
            if !only_optional {
                route.decided_by = Some(index);
            }
        }
        _ => {}
    }
    if route.password.is_some() {
        route.decided_by = None;
    }
    route
}

fn advance(lines: &[Line], index: usize, result: &str, mut route: Route) -> (usize, Route) {
    let level = lines[index].level;
    let first_after = |start: usize, stops: &dyn Fn(usize) -> bool| {
        (start + 1..lines.len())
            .find(|&i| stops(lines[i].level))
            .unwrap_or(lines.len())
    };
    let end_of_stack = first_after(index, &|other| other < level);
    let action = lines[index].action(result);
    let was_bad = route.impression == Impression::Bad;
    route.impression = match action {
        Action::Ok | Action::Done if result == "success" && !was_bad => Impression::Good,
        Action::Ok | Action::Done | Action::Bad | Action::Die => Impression::Bad,
        Action::Reset => Impression::None,
        Action::Ignore | Action::Jump(_) => route.impression,
    };
    let next = match action {
        Action::Die => end_of_stack,
        Action::Done if !was_bad => end_of_stack,
        Action::Jump(count) => {
            let skip = |line: &usize| {
                (*line < end_of_stack).then(|| first_after(*line, &|other| other <= level))
            };
            let landing = std::iter::successors(Some(index + 1), skip).nth(count);
            if landing.is_none() {
                route.impression = Impression::Bad;
            }
            landing.unwrap_or(end_of_stack)
        }
        _ => index + 1,
    };
    (next, route)
}
