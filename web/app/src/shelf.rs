//! The values of the files that were opened, by the names that the address knows them by.

use std::sync::Arc;

use stridelab::Storage;

pub struct Shelf {
    /// Earlier values are let go once they take more bytes than this, but their names stay taken.
    room: usize,
    held: Vec<(String, Option<Arc<Storage>>)>,
}

impl Shelf {
    pub fn new(room: usize) -> Self {
        Self { room, held: Vec::new() }
    }

    pub fn get(&self, name: &str) -> Option<Arc<Storage>> {
        self.held.iter().find(|(taken, _)| taken == name).and_then(|(_, values)| values.clone())
    }

    /// Returns a name that no other values have had.
    pub fn put(&mut self, name: &str, values: &Arc<Storage>) -> String {
        let is_free =
            |name: &String| self.held.iter().all(|(taken, _)| taken != name) || self.get(name).as_ref() == Some(values);
        let name = std::iter::once(name.into())
            .chain((2..).map(|number| format!("{name} ({number})")))
            .find(is_free)
            .unwrap_or_default();
        self.held.retain(|(taken, _)| *taken != name);
        let mut bytes = 0;
        for (_, held) in self.held.iter_mut().rev() {
            bytes += held.as_ref().map_or(0, |held| held.bytes().len());
            held.take_if(|_| bytes > self.room);
        }
        self.held.push((name.clone(), Some(values.clone())));
        name
    }
}

#[cfg(test)]
mod tests {
    use stridelab::DType;

    use super::*;

    #[test]
    fn a_name_never_comes_to_mean_other_values() {
        let [first, second, third] = [80, 81, 82].map(|length| Arc::new(Storage::zeroed(DType::U8, length).unwrap()));
        let mut shelf = Shelf::new(100);
        assert_eq!([shelf.put("a", &first), shelf.put("a", &first), shelf.put("b", &second)], ["a", "a", "b"]);
        assert_eq!([shelf.put("c", &third), shelf.put("a", &second)], ["c", "a (2)"]);
        assert_eq!([shelf.get("a"), shelf.get("c"), shelf.get("a (2)")], [None, Some(third), Some(second)]);
    }

    #[test]
    fn reopened_values_take_their_room_once() {
        let [first, second] = [40, 41].map(|length| Arc::new(Storage::zeroed(DType::U8, length).unwrap()));
        let mut shelf = Shelf::new(100);
        shelf.put("a", &first);
        (0..3).for_each(|_| _ = shelf.put("b", &second));
        assert_eq!(shelf.get("a"), Some(first));
    }
}
