package pdf

import "math"

type point struct{ x, y float64 }

// matrix is a transformation, with its six numbers in the order of the standard.
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

// matrixOf gives the identity for nil.
func matrixOf(numbers []float64) matrix {
	if numbers == nil {
		return identity
	}
	return matrix(numbers)
}

func (m matrix) then(n matrix) matrix {
	origin := n.apply(m[4], m[5])
	return matrix{m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3], origin.x, origin.y}
}

func (m matrix) apply(x, y float64) point {
	return point{x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5]}
}

// movedBy moves the origin, in the units that the matrix transforms.
func (m matrix) movedBy(x, y float64) matrix {
	origin := m.apply(x, y)
	m[4], m[5] = origin.x, origin.y
	return m
}

// box is an upright rectangle.
type box struct{ left, bottom, right, top float64 }

var (
	nowhere    = box{math.MaxFloat64, math.MaxFloat64, -math.MaxFloat64, -math.MaxFloat64}
	everywhere = box{-math.MaxFloat64, -math.MaxFloat64, math.MaxFloat64, math.MaxFloat64}
)

// boxOf returns where a rectangle with two opposite corners comes to lie. For nil, that is everywhere.
func (m matrix) boxOf(c []float64) box {
	if c == nil {
		return everywhere
	}
	return nowhere.with(m.apply(c[0], c[1])).with(m.apply(c[2], c[3])).with(m.apply(c[0], c[3])).with(m.apply(c[2], c[1]))
}

func (b box) with(p point) box {
	return box{min(b.left, p.x), min(b.bottom, p.y), max(b.right, p.x), max(b.top, p.y)}
}

func (b box) within(c box) box {
	return box{max(b.left, c.left), max(b.bottom, c.bottom), min(b.right, c.right), min(b.top, c.top)}
}

func (b box) holds(p point) bool {
	return b.left <= p.x && p.x <= b.right && b.bottom <= p.y && p.y <= b.top
}

func (b box) area() float64 { return max(b.right-b.left, 0) * max(b.top-b.bottom, 0) }
