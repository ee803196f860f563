package spec

import "slices"

// inheritable returns what an include brings.
func inheritable(root *Node) *Node {
	own := []string{"name", "description", "include", "phases", "thresholds"}
	return &Node{Pos: root.Pos, Shape: Map, Pairs: slices.DeleteFunc(slices.Clone(root.Pairs), func(p Pair) bool {
		return slices.Contains(own, Word(p.Key.Text))
	})}
}

// overlay puts a spec over the one it includes.
func overlay(base, top *Node) *Node {
	return mergeMaps(base, top, Word, func(section string, base, top *Node) *Node {
		switch {
		case top.isNull():
			return base
		case section == "workloads":
			return mergeWorkloads(base, top)
		case section == "vars" || section == "metrics" || section == "graphite":
			return mergeMaps(base, top, exactly, replace)
		}
		return mergeMaps(base, top, exactly, mergeFields)
	})
}

func exactly(key string) string { return key }

func replace(_ string, _, top *Node) *Node { return top }

// mergeFields overrides an entry field by field. One of another type or kind starts afresh,
// since the old fields would mean nothing to it.
func mergeFields(_ string, base, top *Node) *Node {
	for _, key := range []string{"type", "kind"} {
		if changed := top.Get(key); changed.Given() && Word(changed.Text) != Word(base.Get(key).Or(KindTransaction)) {
			return top
		}
	}
	return mergeMaps(base, top, Word, replace)
}

func mergeMaps(base, top *Node, fold func(string) string, merge func(key string, base, top *Node) *Node) *Node {
	if base.Shape != Map || top.Shape != Map {
		return top
	}
	merged := &Node{Pos: top.Pos, Shape: Map, Pairs: slices.Clone(base.Pairs)}
	places := map[string]int{}
	for i, pair := range base.Pairs {
		places[fold(pair.Key.Text)] = i
	}
	for _, pair := range top.Pairs {
		key := fold(pair.Key.Text)
		if i, found := places[key]; found {
			merged.Pairs[i] = Pair{pair.Key, merge(key, base.Pairs[i].Value, pair.Value)}
			delete(places, key) // a second one is a mistake for the decoder to report
		} else {
			merged.Pairs = append(merged.Pairs, pair)
		}
	}
	return merged
}

func mergeWorkloads(base, top *Node) *Node {
	byName := func(list *Node) *Node {
		keyed := &Node{Shape: Map}
		for _, item := range itemsOf(list) {
			keyed.Pairs = append(keyed.Pairs, Pair{NewText(item.Get("name").Or(""), item.Pos), item})
		}
		return keyed
	}
	merged := &Node{Pos: top.Pos, Shape: List}
	for _, pair := range mergeMaps(byName(base), byName(top), exactly, mergeFields).Pairs {
		merged.Items = append(merged.Items, pair.Value)
	}
	return merged
}
