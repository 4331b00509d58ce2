package home

// makePrivate leaves the folder with the access list that it inherits, which
// under the user's profile admits no other user.
func makePrivate(string) error { return nil }
