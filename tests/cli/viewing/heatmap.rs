//! `chessland heatmap` and `chessland report`.

use super::{after, words};
use crate::common::Dir;

fn row(dir: &Dir, arguments: &str, square: &str) -> String {
    let table = dir.ok(&words(&format!("heatmap {arguments} --format csv")));
    assert_eq!(table.lines().count(), 65);
    table.lines().find_map(|line| Some(line.split_once(&format!(",{square},"))?.1.to_owned())).unwrap()
}

#[test]
fn each_metric_has_its_number() {
    let dir = after("fates --detail --by speed");
    for (arguments, square, expected) in [
        ("d7", "d5", "50,ok,2,4"),
        ("d7 -m survives", "d5", "25,ok,1,4"),
        ("d7 -m ends", "d5", "75,ok,3,4"),
        ("d7 -m survival", "d7", "100,too-few,1,1"),
        ("d7 -m survival --min-games 1", "d7", "100,ok,1,1"),
        ("e2 -m danger --min-games 1", "e4", "0,ok,0,5"),
        ("d7+e2", "d5", "37.5,ok,3,8"),
        ("d7", "a1", "0,never-seen,0,4"),
        ("d7 -m survival", "a1", ",never-seen,0,0"),
        ("c1", "h1", ",unreachable,0,4"),
        ("d7 --slice speed=bullet", "d5", "100,ok,1,1"),
        ("d7 --minus speed=bullet --min-games 3", "d5", "-50,ok"),
    ] {
        assert_eq!(row(&dir, arguments, square), expected, "{arguments}");
    }
}

#[test]
fn the_name_of_the_file_picks_the_format() {
    let dir = after("fates");
    for (name, start) in [("a.png", &b"\x89PNG"[..]), ("b.SVG", b"<svg"), ("c.csv", b"piece,"), ("d.txt", b"White's")] {
        dir.ok(&["heatmap", "f2", "-o", name]);
        assert!(dir.read(name).starts_with(start), "{name}");
    }
    let poster = dir.ok(&words("heatmap --format svg"));
    assert_eq!((poster.matches("survives ").count(), poster.matches("4 games · games.pgn").count()), (32, 1));
}

#[test]
fn the_papers_style_marks_the_best_four_among_squares_with_enough_games() {
    let dir = Dir::new();
    let rows = "a1,a1,90,10\na1,b1,80,20\na1,c1,70,30\na1,d1,60,40\na1,e1,50,50\na1,f1,3,0\n";
    dir.write("table.csv", format!("piece,square,survived,died\n{rows}"));
    let text = dir.ok(&words("heatmap a1 -m paper --from table.csv")).replace(['░', '▒', '▓', '█'], "");
    assert!(super::has_line(&text, "1 [90*] 80* 70* 60* 50 100? · ·"), "{text}");
}

#[test]
fn a_csv_reads_the_same_as_a_spreadsheet_saves_it() {
    let dir = Dir::new();
    dir.write("plain.csv", "piece,square,promoted,survived,died\nf2,a7,true,3,1244\nf2,f2,false,7,0\n");
    let saved = "\u{feff}Fates;;;;\r\n\r\n Piece ;SQUARE;Died;Survived;Promoted;\r\nF2;A7;1.244;3,0;TRUE;\r\n;;;;;\r\nf2;f2;0;7;FALSE";
    dir.write("saved.csv", saved);
    dir.write(
        "wide.csv",
        saved
            .replace(';', "\t")
            .replace(['.'], "")
            .replace("3,0", "3")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    for name in ["plain.csv", "saved.csv", "wide.csv"] {
        assert!(row(&dir, &format!("f2 -m ends --from {name}"), "a7").ends_with(",ok,1247,1254"), "{name}");
    }
}

#[test]
fn mistakes_are_named() {
    let dir = after("fates --by speed");
    dir.write("shifted.csv", "piece,square,survived,died\nf2,a7,1,244,3\n");
    dir.write("square.csv", "piece,square,survived,died\n\nf2,a9,1,2\n");
    dir.write("huge.csv", "piece,square,survived,died\nf2,a7,18446744073709551615,2\n");
    dir.write("cut.arrow", &dir.read("out/fates.arrow")[..900]);
    for (arguments, code, cause) in [
        ("heatmap e4", 2, "starting square"),
        ("heatmap -o a.gif", 2, ".png"),
        ("heatmap --slice speed=rapid", 2, "there are bullet, blitz"),
        ("heatmap --slice rating=2000", 2, "--by rating"),
        ("heatmap -m paper --minus speed=blitz", 2, "difference"),
        ("heatmap -m danger", 1, "--detail"),
        ("heatmap --from nowhere", 1, "chessland fates"),
        ("report --from nowhere", 1, "chessland fates"),
        ("heatmap --from games.pgn", 1, "piece column"),
        ("heatmap --from out/survival.arrow", 1, "no column square"),
        ("heatmap --from shifted.csv", 1, "line 2"),
        ("heatmap --from square.csv", 1, "line 3, column square"),
        ("heatmap --from huge.csv", 1, "believable"),
        ("report --from cut.arrow", 1, "damaged"),
    ] {
        let error = dir.fails(&words(arguments), code);
        assert!(error.contains(cause), "{arguments}: {error}");
    }
}

#[test]
fn a_group_is_described_by_its_pieces_and_not_by_games() {
    let dir = after("fates --by speed");
    assert!(dir.ok(&words("heatmap knights")).contains("% of these pieces that die"));
    assert!(dir.ok(&words("heatmap knights --each")).contains("% of games"));
    assert!(dir.fails(&words("heatmap --slice speed=blitz --slice speed=bullet"), 2).contains("twice"));
}

#[test]
fn a_table_that_is_cut_off_is_refused() {
    let (dir, table) = (Dir::new(), "piece,square,survived,died\na1,a1,3,1\nb1,b1,1,1\nb1,c3,0,2\n");
    dir.write("whole.csv", table);
    dir.ok(&words("heatmap b1 --from whole.csv"));
    assert!(dir.run(&words("uci safe --from whole.csv")).stderr.contains("only 2 of the 32 pieces"));
    for (lines, cause) in [(3, "b1 has fates in 2 of 4 games"), (1, "counts no game")] {
        dir.write("cut.csv", table.split_inclusive('\n').take(lines).collect::<String>());
        for command in ["heatmap", "report"] {
            assert!(dir.fails(&[command, "--from", "cut.csv"], 1).contains(cause));
        }
    }
}
