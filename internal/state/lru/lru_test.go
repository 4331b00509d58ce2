package lru

import "testing"

func TestTheLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := New[string, int](10)
	c.Put("a", 1, 4)
	c.Put("b", 2, 9)
	c.Put("b", 3, 4)
	c.Put("c", 4, 4)
	c.Get("b")
	c.Put("d", 5, 4)
	if value, found := c.Take("b"); !found || value != 3 || c.Len() != 1 {
		t.Errorf("b is %d, and %d are left", value, c.Len())
	}
	if c.Put("huge", 6, 99); c.Len() != 1 {
		t.Error(c.Len())
	}
}

func TestEntriesStayUpToTheLimit(t *testing.T) {
	for weight, kept := range map[int64]bool{6: true, 7: false} {
		c := New[string, int](10)
		c.Put("old", 1, 4)
		c.Put("new", 2, weight)
		if _, found := c.Get("old"); found != kept {
			t.Errorf("at a weight of %d, found is %v", 4+weight, found)
		}
	}
}
