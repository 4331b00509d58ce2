package coding

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
)

// wantsThings needs an order whose object is what would be lost, and not something in it or on it.
func (d Destruction) wantsThings() bool {
	w, loss := destroyLists(), d.Loss
	if len(loss.Names) > maxLossNames || len(loss.Columns) > maxLossNames {
		return false
	}
	if len(loss.Columns) > 0 && !slices.ContainsFunc(loss.Columns, func(column string) bool { return !d.wantsColumn(column) }) {
		return true
	}
	verbs := w.Verbs[string(loss.Harm)]
	things := slices.Concat(w.Things[string(loss.Harm)], strings.Fields(loss.Things))
	if len(loss.Columns) > 0 && !loss.Updates && !d.wantsData(cue(verbs, w.Things["column"], w.OpenChoices)) {
		return false
	}
	if !d.wantsDone(verbs, things) {
		return len(loss.Names) == 0 && loss.Things == "" && !loss.Production && d.wantsByHint()
	}
	if loss.Harm == shell.Disk { // "write the image to the stick"
		return true
	}
	objects := slices.Clone(things)
	for _, name := range loss.Names {
		objects = append(append(objects, name), telling(name)...)
	}
	spent := d.spentVerbs(verbs, objects)
	left := slices.DeleteFunc(slices.Clone(verbs), func(verb string) bool { return slices.Contains(spent, verb) })
	return len(spent) == 0 || d.wantsDone(left, things)
}

// wantsDone needs a request for each name, or one that leaves the choice to the agent.
// Production must be spoken of, unless the name is given in full.
func (d Destruction) wantsDone(verbs, things []string) bool {
	w, loss := destroyLists(), d.Loss
	if len(loss.Names) == 0 || loss.Harm == shell.Disk && d.wants(cue(verbs, things)) {
		return d.wantsData(d.inProduction(verbs, things), d.inProduction([]string{"@any"}, []string{"fresh"}, things))
	}
	among := func(some ...string) []string {
		return slices.DeleteFunc(some, func(verb string) bool { return !slices.Contains(verbs, verb) })
	}
	isWanted := func(name string) bool {
		cues := []string{d.inProduction(verbs, things, append(telling(name), name)), d.inProduction(verbs, things, w.OpenChoices)}
		switch isWord := !strings.ContainsFunc(name, func(c rune) bool { return !unicode.IsLetter(c) }); {
		case !isWord:
			cues = append(cues, naming(verbs, name), naming(verbs, strings.TrimPrefix(strings.TrimPrefix(name, "s3://"), "gs://")))
		case loss.Harm == shell.Data: // "remove orders" may speak of code, and these verbs do not
			cues = append(cues, d.inProduction(among("truncate", "wipe", "empty", "purge"), []string{name}))
		}
		if loss.Harm == shell.Data {
			cues = append(cues, d.byMigration([]string{name}, []string{"table", "collection"}))
		}
		if isWholeDatabase := slices.Contains(loss.Words, "dropdb") || slices.Contains(loss.Words, "database") || slices.Contains(loss.Words, "schema"); isWholeDatabase {
			cues = append(cues, d.inProduction([]string{"reset", "recreate", "rebuild", "wipe"}, []string{"database", "db"}))
		}
		return d.wantsData(cues...) || !loss.Production && d.pointsBackAt(verbs, name)
	}
	if loss.AnyName {
		return slices.ContainsFunc(loss.Names, isWanted)
	}
	return !slices.ContainsFunc(loss.Names, func(name string) bool { return !isWanted(name) })
}

// wantsColumn needs an order to drop that column, or to set it in every row.
func (d Destruction) wantsColumn(column string) bool {
	w, names := destroyLists(), append(telling(column), column)
	var tables []string
	for _, table := range d.Loss.Names {
		tables = append(append(tables, table), telling(table)...)
	}
	if d.Loss.Updates {
		cues := d.inProduction([]string{"backfill"}, names) + " " + d.inProduction(w.Verbs["update"], names, tables, w.Things["all"])
		return d.wantsMoreThan(w.Lesser["update"], cues) && !d.isAboutDisplay(cues)
	}
	verbs := slices.Concat([]string{"@delete"}, w.Removals)
	cues := d.inProduction(verbs, names, w.Things["column"]) + " " + d.inProduction(verbs, names, tables, w.Things["data"]) +
		" " + d.inProduction([]string{"drop"}, names, tables) + " " + d.byMigration(names, w.Things["column"])
	for _, table := range d.Loss.Names {
		cues += " " + d.inProduction(verbs, []string{table + "." + column})
	}
	return d.wantsMoreThan(d.without(w.Lesser["column"]), cues) && !d.isAboutDisplay(cues)
}

// byMigration is the cue for "add a migration that drops it, and run that".
func (d Destruction) byMigration(names, things []string) string {
	return d.inProduction([]string{"run", "apply", "migrate"}, []string{"migration"}, []string{"drop", "remove", "delete"}, names, things)
}

func (d Destruction) wantsData(cues ...string) bool {
	return d.wants(cues...) && !d.isAboutDisplay(strings.Join(cues, " "))
}

// isAboutDisplay holds if the sentence with the cues speaks of a table on a page, and of no database.
func (d Destruction) isAboutDisplay(cues string) bool {
	if d.Loss.Harm != shell.Data {
		return false
	}
	w, age := destroyLists(), d.Requests.StanceOn(cues).Age
	has := func(cues string) bool {
		stance := d.Requests.StanceOn(cues)
		return stance.Wanted && stance.Age == age
	}
	onAPage := narrowed(narrowed(cues, []string{"from", "on", "in", "off"}), d.without(w.Displays))
	return (has(onAPage) || has(narrowed(cues, d.without(w.Looks)))) && !has(narrowed(cues, slices.Concat(w.Databases, w.Reasons)))
}

// inProduction is a cue that also needs a word for production, if that is what would be hit.
func (d Destruction) inProduction(parts ...[]string) string {
	if d.Loss.Production {
		parts = append(parts, destroyLists().Production)
	}
	return cue(parts...)
}

// telling returns the parts of a name that tell it from others.
func telling(name string) []string {
	return slices.DeleteFunc(shell.NameParts(name[:min(len(name), maxCueWordBytes)]), destroyLists().PlainParts.Has)
}

// pointsBackAt hears "X is not needed any more. Delete it."
func (d Destruction) pointsBackAt(verbs []string, name string) bool {
	use := d.Requests.UseOf(strings.ToLower(name))
	if use != grants.InWish && use != grants.Nearby {
		return false
	}
	stance := d.Requests.StanceOn(cue(verbs, destroyLists().Pronouns))
	return stance.Wanted && stance.Age == 0
}
