package generators

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/brianvoe/gofakeit/v7/data"

	"loadstone/spec/value"
)

// fakePart appends one piece of a fake value. Only gofakeit's word lists are used: its own
// functions allocate, and their draws change from release to release.
type fakePart func(dst []byte, r Rand) []byte

func oneOf(words ...string) fakePart {
	return func(dst []byte, r Rand) []byte { return append(dst, words[r.UpTo(uint64(len(words)-1))]...) }
}

func number(lo, hi int64) fakePart {
	return func(dst []byte, r Rand) []byte { return strconv.AppendInt(dst, r.Between(lo, hi), 10) }
}

// slug is oneOf in lower-case letters alone.
func slug(words []string) fakePart {
	slugs := make([]string, len(words))
	for i, word := range words {
		slugs[i] = strings.Map(func(c rune) rune {
			if c < 'a' || c > 'z' {
				return -1
			}
			return c
		}, strings.ToLower(word))
	}
	return oneOf(slugs...)
}

func joined(parts ...fakePart) fakePart {
	return func(dst []byte, r Rand) []byte {
		for _, part := range parts {
			dst = part(dst, Rand(r.Uint64()))
		}
		return dst
	}
}

func repeated(part fakePart, lo, hi int64) fakePart {
	return func(dst []byte, r Rand) []byte {
		for i := range r.Between(lo, hi) {
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = part(dst, Rand(r.Uint64()))
		}
		return dst
	}
}

func sentence(dst []byte, r Rand) []byte {
	start := len(dst)
	dst = loremWords(dst, r)
	dst[start] &^= 'a' - 'A'
	return append(dst, '.')
}

var (
	firstName, lastName = oneOf(data.Person["first"]...), oneOf(data.Person["last"]...)
	loremWords          = repeated(oneOf(data.Lorem["word"]...), 4, 12)
	blank, dot, dash    = oneOf(" "), oneOf("."), oneOf("-")
	// These domains are reserved for examples, so no real person can get the mail.
	exampleDomain = oneOf("example.com", "example.net", "example.org")
)

// fake is a value in two parts. Where a tag may stand between them, the value can be unique.
type fake struct {
	head, tail fakePart
	taggable   bool
}

var fakes = map[string]func() fake{
	"name":       func() fake { return fake{head: joined(firstName, blank, lastName)} },
	"first_name": func() fake { return fake{head: firstName} },
	"last_name":  func() fake { return fake{head: lastName} },
	"username":   func() fake { return fake{head: joined(slug(data.Person["first"]), number(1, 9999)), taggable: true} },
	"email": func() fake {
		return fake{joined(slug(data.Person["first"]), dot, slug(data.Person["last"])), joined(oneOf("@"), exampleDomain), true}
	},
	"url": func() fake {
		return fake{head: joined(oneOf("https://"), slug(data.Person["last"]), dot, exampleDomain, oneOf("/"), slug(data.Lorem["word"])), taggable: true}
	},
	"phone": func() fake {
		return fake{head: joined(number(200, 999), dash, number(200, 999), dash, number(1000, 9999))}
	},
	"street": func() fake {
		return fake{head: joined(number(1, 9999), blank, lastName, blank, oneOf("Street", "Road", "Avenue", "Lane", "Way"))}
	},
	"city":    func() fake { return fake{head: oneOf(data.Address["city"]...)} },
	"state":   func() fake { return fake{head: oneOf(data.Address["state"]...)} },
	"country": func() fake { return fake{head: oneOf(data.Address["country"]...)} },
	"zip":     func() fake { return fake{head: number(10000, 99999)} },
	"company": func() fake { return fake{head: joined(lastName, blank, oneOf(data.Company["suffix"]...))} },
	"ipv4": func() fake {
		return fake{head: joined(number(1, 223), dot, number(0, 255), dot, number(0, 255), dot, number(1, 254))}
	},
	"word":      func() fake { return fake{head: oneOf(data.Lorem["word"]...)} },
	"sentence":  func() fake { return fake{head: sentence} },
	"paragraph": func() fake { return fake{head: repeated(sentence, 3, 6)} },
}

func buildFake(o *options) domain {
	o.require("of")
	build, known := fakes[o.word("of", "")]
	if !known {
		o.failWord("of", o.word("of", ""), slices.Sorted(maps.Keys(fakes)))
		return domain{}
	}
	const tagWidth, room = 7, 1024
	f := build()
	text := func(r Rand, tag []byte, arena *value.Arena) value.Value {
		text := append(f.head(arena.Bytes(room)[:0], Rand(r.Uint64())), tag...)
		if f.tail != nil {
			text = f.tail(text, r)
		}
		return value.OfText(text)
	}
	d := domain{random: func(r Rand, arena *value.Arena) value.Value { return text(r, nil, arena) }}
	if f.taggable {
		d.last = lastTag(tagWidth)
		d.nth = func(n uint64, r Rand, arena *value.Arena) value.Value {
			tag := [1 + tagWidth]byte{'.'}
			writeTag(tag[1:], n)
			return text(r, tag[:], arena)
		}
	}
	return d
}
