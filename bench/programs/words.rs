// A Rust program to profile: counts, sorts and formats the words of a file. usage: words FILE
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::fmt::Write;

fn distance(a: &[char], b: &[char]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.iter().enumerate() {
        let mut corner = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.iter().enumerate() {
            let best = if x == y { corner } else { 1 + corner.min(row[j]).min(row[j + 1]) };
            corner = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}

fn main() {
    let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    let mut numbers: BinaryHeap<u64> = BinaryHeap::new();
    let mut recent: VecDeque<&str> = VecDeque::new();
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        match word.parse() {
            Ok(number) => numbers.push(number),
            Err(_) if recent.contains(&word) => continue,
            Err(_) => *counts.entry(word.to_lowercase()).or_default() += 1,
        }
        recent.push_back(word);
        if recent.len() > 4 {
            recent.pop_front();
        }
    }
    let mut words: Vec<_> = counts.into_iter().collect();
    words.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.len().cmp(&b.0.len())));
    let mut report = String::new();
    for pair in words.windows(2) {
        let letters: Vec<Vec<char>> = pair.iter().map(|(word, _)| word.chars().collect()).collect();
        writeln!(report, "{:>20} {:6} {}", pair[0].0, pair[0].1, distance(&letters[0], &letters[1])).unwrap();
    }
    let mut lines: Vec<&str> = text.lines().map(str::trim).chain(report.lines()).collect();
    lines.sort_unstable();
    lines.dedup();
    println!("{} {:?}", lines.len(), numbers.into_sorted_vec().last());
}
