// Package index is a session's memory of text: who named each value, and where.
package index
