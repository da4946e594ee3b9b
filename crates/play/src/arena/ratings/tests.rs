use super::*;
use crate::arena::{Repeats, Scorebook};

fn results(pairs: &[(&str, &str, [u32; 3])]) -> Results {
    let mut book = Scorebook::new(Repeats::CountOnce);
    for &(white, black, games) in pairs {
        (0..3).for_each(|result| (0..games[result]).for_each(|_| book.record(white, black, result, None)));
    }
    book.finish()
}

fn rate(results: &Results, anchor: &str) -> Ratings {
    Ratings::of(results, Some(&anchor.parse().unwrap()))
}

fn of<'a>(ratings: &'a Ratings, player: &str) -> &'a Rating {
    ratings.players.iter().find(|rating| rating.player == player).unwrap()
}

/// Simulates round robins, and returns the share of 95% intervals that hold the truth and the mean error in Elo.
fn coverage(elos: &[f64], rounds: u32, drawishness: f64, trials: u32) -> (f64, f64) {
    let mut rng = fastrand::Rng::with_seed(11);
    let (mut covered, mut bias) = (0, 0.0);
    for _ in 0..trials {
        let mut book = Scorebook::new(Repeats::CountAll);
        for (a, b) in (0..elos.len()).flat_map(|a| (0..elos.len()).map(move |b| (a, b))) {
            let expected = 1.0 / (1.0 + 10f64.powf((elos[b] - elos[a]) / 400.0));
            let draws = drawishness * 2.0 * expected.min(1.0 - expected);
            for roll in (0..rounds).map(|_| rng.f64()) {
                let result = usize::from(roll >= expected - draws / 2.0) + usize::from(roll >= expected + draws / 2.0);
                book.record(&a.to_string(), &b.to_string(), result, None);
            }
        }
        let ratings = rate(&book.finish(), "0");
        for (player, elo) in elos.iter().enumerate().skip(1) {
            let rating = of(&ratings, &player.to_string());
            covered += u32::from((rating.elo - elo).abs() <= 1.96 * rating.elo_error);
            bias += rating.elo - elo;
        }
    }
    let intervals = f64::from(trials) * (elos.len() - 1) as f64;
    (f64::from(covered) / intervals, bias / intervals)
}

#[test]
fn known_strengths_are_recovered_and_95_percent_intervals_cover() {
    let close = [0.0, 150.0, -40.0, 30.0, 90.0, 200.0, 320.0, 450.0];
    let ladder: Vec<f64> = (0..14).map(|rung| 170.0 * f64::from(rung)).collect();
    for (elos, rounds, drawishness) in
        [(&close[..], 20, 0.0), (&close, 20, 0.85), (&close, 3, 0.3), (&ladder, 15, 0.3), (&close[..2], 50, 0.5)]
    {
        let (covered, bias) = coverage(elos, rounds, drawishness, 600);
        println!(
            "{} players, {rounds} rounds, drawishness {drawishness}: {covered:.3} covered, bias {bias:.1}",
            elos.len()
        );
        assert!(
            (0.93..=0.975).contains(&covered) && bias.abs() < 5.0 + elos[elos.len() - 1] / 200.0,
            "{covered} {bias}"
        );
    }
}

#[test]
fn three_points_in_four_are_191_elo() {
    let ratings = rate(&results(&[("a", "b", [5000, 5000, 0])]), "b=1500");
    assert!((of(&ratings, "a").elo - 1690.8).abs() < 0.1);
    assert_eq!((of(&ratings, "b").elo, of(&ratings, "b").elo_error), (1500.0, 0.0));
}

#[test]
fn a_player_who_never_scores_is_finite_and_uncertain() {
    let ratings = rate(&results(&[("a", "b", [30, 40, 30]), ("a", "c", [100, 0, 0]), ("c", "b", [0, 0, 100])]), "a");
    let hopeless = of(&ratings, "c");
    assert!((-1300.0..-800.0).contains(&hopeless.elo) && (100.0..400.0).contains(&hopeless.elo_error), "{hopeless:?}");
    assert!(hopeless.p_champion < 1e-9);
}

#[test]
fn groups_that_only_wins_connect_stay_finite_and_in_order() {
    let pairs = [("a", "b", [400, 0, 400]), ("c", "d", [400, 0, 400]), ("b", "c", [50, 0, 0]), ("a", "d", [50, 0, 0])];
    let rating = of(&rate(&results(&pairs), "d"), "a").clone();
    assert!((700.0..3000.0).contains(&rating.elo) && rating.elo_error > 150.0, "{rating:?}");
}

#[test]
fn a_repeated_game_is_no_new_evidence() {
    let rated = |times| {
        let mut book = Scorebook::new(Repeats::CountOnce);
        (0..times).for_each(|_| book.record("a", "b", 0, Some(7)));
        of(&rate(&book.finish(), "b"), "a").clone()
    };
    let (once, often) = (rated(1), rated(500));
    assert_eq!((once.elo, once.elo_error, 500), (often.elo, often.elo_error, often.wins));
}

#[test]
fn pools_are_rated_apart() {
    let pairs = [("a", "b", [3, 1, 1]), ("b", "c", [1, 1, 1]), ("x", "y", [2, 0, 1]), ("z", "z", [1, 0, 0])];
    let ratings = rate(&results(&pairs), "y=100");
    assert_eq!(["y", "a", "z"].map(|player| of(&ratings, player).pool), [1, 2, 3]);
    let anchors: Vec<_> = ratings.anchors.iter().map(|anchor| (anchor.player.as_str(), anchor.elo)).collect();
    assert_eq!(anchors, [("y", 100.0), ("b", 0.0), ("z", 0.0)]);
}

#[test]
fn the_trophy_follows_wins_and_coin_tosses() {
    let ratings = rate(&results(&[("a", "b", [1, 1, 0])]), "b");
    assert!((of(&ratings, "a").p_champion - 0.75).abs() < 1e-9);
    let ratings = rate(&results(&[("a", "b", [1, 0, 0]), ("b", "c", [1, 0, 0]), ("c", "a", [1, 0, 0])]), "b");
    assert!(ratings.players.iter().all(|rating| (rating.p_champion - 1.0 / 3.0).abs() < 1e-9));
}

#[test]
fn running_a_gauntlet_wins_no_trophy() {
    let ratings = rate(&results(&[("hub", "a", [0, 1, 0]), ("hub", "b", [0, 1, 0]), ("hub", "c", [0, 1, 0])]), "hub");
    assert!(ratings.players.iter().all(|rating| (rating.p_champion - 0.25).abs() < 1e-9));
}

#[test]
fn a_player_lies_between_two_dilutions() {
    let pairs =
        [("stockfish1m", "a", [9, 0, 1]), ("a", "stockfish1m_r512", [9, 0, 1]), ("stockfish5", "a", [1, 0, 99])];
    let ratings = rate(&results(&pairs), "a");
    let between =
        |player| [&of(&ratings, player).weaker_dilution, &of(&ratings, player).stronger_dilution].map(Option::as_deref);
    assert_eq!(between("a"), [Some("stockfish1m_r512"), Some("stockfish1m")]);
    assert_eq!(between("stockfish5"), [None, Some("stockfish1m_r512")]);
}
