package hosts

// Target returns what an entry reaches, behind the gateway if it has one: a command, or else an address.
func (s Server) Target() (command []string, address string) {
	switch {
	case s.LastFlag(urlFlag) != "":
		return nil, s.LastFlag(urlFlag)
	case s.State != Bare:
		return s.Args[s.Own:], ""
	case s.Command != "":
		return append([]string{s.Command}, s.Args...), ""
	}
	return nil, addressOf(s.entry).string()
}

// LastFlag returns the value that counts of a flag of the gateway, or "".
func (s Server) LastFlag(name string) string {
	values := s.Flag(name)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}
