package proxy

import "time"

// SetClock gives a proxy another source of the time.
func (p *Proxy) SetClock(now func() time.Time) { p.passed.now = now }
