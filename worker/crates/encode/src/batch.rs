//! Token sequences laid out in batches, in the way that suits the device.

use std::ops::Range;

#[derive(Debug, Default, PartialEq)]
pub struct Batch {
    /// Which of the given sequences the first spans are. Any further spans are filler.
    pub members: Vec<usize>,
    pub spans: Vec<Range<usize>>,
    pub tokens: Vec<i32>,
    pub positions: Vec<i32>,
}

impl Batch {
    /// Adds a sequence that takes up `rows` rows.
    fn push(&mut self, sequence: &[u32], rows: usize) {
        let start = self.tokens.len();
        self.spans.push(start..start + sequence.len());
        self.tokens.extend(sequence.iter().map(|&token| token as i32));
        self.positions.extend(0..sequence.len() as i32);
        self.tokens.resize(start + rows, 0);
        self.positions.resize(start + rows, 0);
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Batching {
    /// For the CPU: end to end with no padding, few enough that the activations stay in a core's cache.
    Packed { tokens: usize },
    /// For a GPU, which compiles and tunes kernels for each shape: by length, in a few fixed shapes.
    /// A sequence's own length decides the shape, so its batch mates do not choose its kernels.
    #[cfg(any(feature = "cuda", test))]
    Padded { tokens: usize },
}

impl Batching {
    pub fn batches(self, sequences: &[Vec<u32>]) -> Vec<Batch> {
        match self {
            Self::Packed { tokens } => packed(sequences, tokens),
            #[cfg(any(feature = "cuda", test))]
            Self::Padded { tokens } => padded(sequences, tokens),
        }
    }
}

fn packed(sequences: &[Vec<u32>], tokens: usize) -> Vec<Batch> {
    let mut batches: Vec<Batch> = Vec::new();
    for (member, sequence) in sequences.iter().enumerate() {
        let mut batch =
            batches.pop_if(|last| last.tokens.len() + sequence.len() <= tokens).unwrap_or_default();
        batch.members.push(member);
        batch.push(sequence, sequence.len());
        batches.push(batch);
    }
    batches
}

#[cfg(any(feature = "cuda", test))]
fn padded(sequences: &[Vec<u32>], tokens: usize) -> Vec<Batch> {
    let mut by_length = std::collections::BTreeMap::<usize, Vec<usize>>::new();
    for (member, sequence) in sequences.iter().enumerate() {
        // 16, 32, 48, 64, 96, 128, 192, 256, 384, 512
        let step = (sequence.len().next_power_of_two() / 4).max(16);
        by_length.entry(sequence.len().next_multiple_of(step)).or_default().push(member);
    }
    let mut batches = Vec::new();
    for (length, members) in by_length {
        let count = tokens.div_ceil(length);
        for members in members.chunks(count) {
            let mut batch = Batch { members: members.into(), ..Batch::default() };
            members.iter().for_each(|&member| batch.push(&sequences[member], length));
            (members.len()..count).for_each(|_| batch.push(&[0], length));
            batches.push(batch);
        }
    }
    batches
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sequences(lengths: &[usize]) -> Vec<Vec<u32>> {
        lengths.iter().map(|&length| vec![7; length]).collect()
    }

    #[test]
    fn packed_batches_hold_no_padding_and_a_long_sequence_goes_alone() {
        let batches = Batching::Packed { tokens: 8 }.batches(&sequences(&[3, 4, 20, 2]));
        assert_eq!(
            batches.iter().map(|batch| &batch.members[..]).collect::<Vec<_>>(),
            [&[0, 1][..], &[2], &[3]]
        );
        assert_eq!(batches[0].spans, [0..3, 3..7]);
        assert_eq!(batches[0].positions, [0, 1, 2, 0, 1, 2, 3]);
    }

    #[test]
    fn a_padded_batch_has_the_shape_of_its_length_however_few_are_in_it() {
        let batches = Batching::Padded { tokens: 48 }.batches(&sequences(&[3, 130, 16]));
        assert_eq!((&batches[0].members, &batches[0].spans), (&vec![0, 2], &vec![0..3, 16..32, 32..33]));
        assert_eq!((batches[0].tokens.len(), batches[1].tokens.len()), (48, 192));
    }
}
