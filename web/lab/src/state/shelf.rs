//! The values of the files that were opened, by the ids that the address knows them by.

use std::sync::Arc;

use stridelab::Storage;

pub struct Shelf {
    /// Earlier values are let go once they take more bytes than this.
    room: usize,
    /// The latest is last.
    held: Vec<(String, Arc<Storage>)>,
}

impl Shelf {
    pub fn new(room: usize) -> Self {
        Self { room, held: Vec::new() }
    }

    pub fn get(&self, id: &str) -> Option<Arc<Storage>> {
        self.held.iter().find(|(own, _)| own == id).map(|(_, values)| values.clone())
    }

    pub fn put(&mut self, id: &str, values: &Arc<Storage>) {
        self.held.retain(|(own, _)| own != id);
        while self.held.iter().map(|(_, held)| held.bytes().len()).sum::<usize>() > self.room {
            self.held.remove(0);
        }
        self.held.push((id.into(), values.clone()));
    }
}

#[cfg(test)]
mod tests {
    use stridelab::DType;

    use super::*;

    #[test]
    fn the_earliest_values_go_first_and_reopened_ones_take_their_room_once() {
        let [a, b, c] = [40, 41, 42].map(|length| Arc::new(Storage::zeroed(DType::U8, length).unwrap()));
        let mut shelf = Shelf::new(100);
        for (id, values) in [("a", &a), ("b", &b), ("b", &b), ("b", &b), ("c", &c)] {
            shelf.put(id, values);
        }
        assert_eq!(shelf.get("a"), Some(a));
        shelf.put("d", &c);
        assert_eq!([shelf.get("a"), shelf.get("b")], [None, Some(b)]);
    }
}
