// Package lru is a cache that drops what was used longest ago.
package lru

import (
	"container/list"
	"sync"
)

// Cache is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu            sync.Mutex
	byKey         map[K]*list.Element
	oldest        list.List // of *entry
	weight, limit int64
}

type entry[K comparable, V any] struct {
	key    K
	value  V
	weight int64
}

// New returns a cache whose entries weigh at most limit together. The newest is kept
// whatever it weighs.
func New[K comparable, V any](limit int64) *Cache[K, V] {
	return &Cache[K, V]{byKey: map[K]*list.Element{}, limit: limit}
}

// Get returns a value, and counts that as a use.
func (c *Cache[K, V]) Get(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, found := c.byKey[key]
	if !found {
		return value, false
	}
	c.oldest.MoveToBack(element)
	return element.Value.(*entry[K, V]).value, true
}

// Take removes a value and returns it.
func (c *Cache[K, V]) Take(key K) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, found := c.byKey[key]
	if !found {
		return value, false
	}
	return c.remove(element), true
}

// Put adds or replaces a value.
func (c *Cache[K, V]) Put(key K, value V, weight int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element, found := c.byKey[key]; found {
		c.remove(element)
	}
	c.byKey[key] = c.oldest.PushBack(&entry[K, V]{key, value, weight})
	for c.weight += weight; c.weight > c.limit && c.oldest.Len() > 1; {
		c.remove(c.oldest.Front())
	}
}

// Len returns the number of entries.
func (c *Cache[K, V]) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.oldest.Len()
}

func (c *Cache[K, V]) remove(element *list.Element) V {
	e := c.oldest.Remove(element).(*entry[K, V])
	delete(c.byKey, e.key)
	c.weight -= e.weight
	return e.value
}
