//! The constants around which a rule's verdict can change.

/// The landmarks of some rules.
#[derive(Debug)]
pub(crate) struct Landmarks {
    /// Their numbers, and the bounds of the numbers and sizes that they read.
    pub numbers: Vec<f64>,
    /// Their texts.
    pub texts: Vec<String>,
    /// How many distinct values are needed between two landmarks. `a < b && b < c` needs three.
    pub spread: usize,
}

impl Default for Landmarks {
    fn default() -> Self {
        Self {
            numbers: vec![0.0],
            texts: Vec::new(),
            spread: 1,
        }
    }
}

impl Landmarks {
    /// The whole numbers at and around each landmark, the smallest in size first.
    pub fn whole_numbers(&self) -> Vec<i64> {
        let spread = self.spread as i64;
        let mut all = Vec::new();
        for number in &self.numbers {
            let lowest = (number.floor() as i64).saturating_sub(spread);
            let highest = (number.ceil() as i64).saturating_add(spread);
            all.extend(lowest..=highest);
        }
        all.sort_by_key(|number| (number.unsigned_abs(), number.is_negative()));
        all.dedup();
        all
    }

    /// Those, each landmark, and some fractions between each two landmarks.
    pub fn real_numbers(&self) -> Vec<f64> {
        let mut sorted = self.numbers.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.dedup();
        let mut all = sorted.clone();
        for pair in sorted.windows(2) {
            let step = (pair[1] - pair[0]) / (self.spread + 1) as f64;
            all.extend((1..=self.spread).map(|index| pair[0] + step * index as f64));
        }
        all.extend(self.whole_numbers().into_iter().map(|whole| whole as f64));
        all.sort_by(|a, b| a.abs().total_cmp(&b.abs()).then(b.total_cmp(a)));
        all.dedup();
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_side_of_each_landmark_has_a_number() {
        let mut landmarks = Landmarks::default();
        landmarks.numbers.push(10.0);
        assert_eq!(landmarks.whole_numbers(), [0, 1, -1, 9, 10, 11]);
        landmarks.numbers = vec![0.25, 0.5];
        assert_eq!(
            landmarks.real_numbers(),
            [0.0, 0.25, 0.375, 0.5, 1.0, -1.0, 2.0]
        );
    }
}
