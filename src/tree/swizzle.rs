//! Selecting components of a vector.

/// One to four components of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle {
    size: u8,
    /// Two bits a component, the first lowest.
    packed: u8,
}

impl Swizzle {
    /// Selects `components`: one to four numbers below 4.
    #[inline]
    pub fn new(components: &[u8]) -> Self {
        assert!((1..=4).contains(&components.len()));
        assert!(components.iter().all(|&component| component < 4));
        let packed = components.iter().rev().fold(0, |packed, component| packed << 2 | component);
        Self { size: components.len() as u8, packed }
    }

    /// The swizzle that is spelled `letters`, such as `xy` or `bgra`.
    #[inline]
    pub fn from_letters(letters: &[u8]) -> Option<Self> {
        /// For each letter, its component in the low two bits, and above those a bit for its set.
        const CODES: [u8; 256] = {
            let letters = b"xyzwrgbastpq";
            let mut codes = [0; 256];
            let mut position = 0;
            while position < letters.len() {
                codes[letters[position] as usize] = 4 << (position / 4) | (position % 4) as u8;
                position += 1;
            }
            codes
        };
        if !(1..=4).contains(&letters.len()) {
            return None;
        }
        let (mut packed, mut common_sets) = (0, !3);
        for &letter in letters.iter().rev() {
            let code = CODES[usize::from(letter)];
            packed = packed << 2 | code & 3;
            common_sets &= code;
        }
        (common_sets != 0).then_some(Self { size: letters.len() as u8, packed })
    }

    /// Whether a vector of `size` components has all that it selects.
    #[inline]
    pub(crate) fn fits(self, size: u32) -> bool {
        // The positions past its end hold zeros.
        [0, 1, 2, 3].iter().fold(true, |fits, &at| fits & (u32::from(self.get(at)) < size))
    }

    /// How many components it selects.
    #[inline]
    pub const fn size(self) -> u32 {
        self.size as u32
    }

    /// The component at `position`.
    #[inline]
    pub const fn get(self, position: u32) -> u8 {
        self.packed >> (2 * position) & 3
    }

    /// The components in order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u8> + Clone {
        (0..self.size()).map(move |position| self.get(position))
    }

    /// The one swizzle that selects what this does from the result of `earlier`.
    #[inline]
    #[must_use]
    pub fn after(self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        let components = [0, 1, 2, 3].map(|position| earlier.get(self.get(position).into()));
        Self::new(&components[..self.size.into()])
    }

    /// Whether it names a component twice, and so cannot be assigned to.
    pub fn repeats(self) -> bool {
        let selected = self.iter().fold(0_u8, |mask, component| mask | 1 << component);
        selected.count_ones() != self.size()
    }
}
