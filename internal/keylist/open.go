package keylist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/keytext"
)

// Lists is some sources, the type of whose keys is known.
type Lists struct {
	ctx     context.Context
	options Options
	// decided is the finding of the first list that showed its syntax, if the type was detected.
	decided *finding
	opened  []*list // the first sources, which had to be looked at
	rest    cursor
}

// Open settles the type of the sources' keys, and reads their start if it must.
// It returns when ctx ends even if a source is waiting for input.
func Open(ctx context.Context, sources []Source, o Options) (*Lists, error) {
	ls := &Lists{ctx: ctx, options: o, rest: cursor{sources: sources}}
	done := make(chan error, 1)
	go func() { done <- ls.detect() }()
	err, interrupted := receive(ctx, done)
	if err := cmp.Or(interrupted, err); err != nil {
		return nil, err
	}
	if o.MinCount > 0 && ls.options.Type != keytext.Digest {
		ls.Close()
		return nil, fmt.Errorf("--min-count is for digests with a :count, and these keys are %s", ls.options.Type)
	}
	return ls, nil
}

func (ls *Lists) detect() error {
	for ls.options.Detects() && ls.decided == nil {
		source, ok := ls.rest.next()
		if !ok {
			break
		}
		l, err := ls.open(source)
		if err != nil {
			return fmt.Errorf("%s: %w", source.Name, errs.WithoutPath(err))
		}
		if ls.decided == nil {
			l.close() // it has no keys, and has been read to its end
		}
		ls.opened = append(ls.opened, l)
	}
	return nil
}

// KeyFormat returns what the keys are. Unless a filter has set it, the length of digests is known only after a Scan.
func (ls *Lists) KeyFormat() keytext.Format {
	f := keytext.Format{Type: ls.options.Type, DigestLen: ls.options.DigestLen, Recorded: true}
	if ls.options.Trim && f.Type == keytext.Text {
		f.Trim = keytext.TrimAll
	}
	return f
}

// Close releases the sources that Open has opened and no Scan has taken.
func (ls *Lists) Close() { closeAll(ls.opened) }

// list is one open source.
type list struct {
	chunker
	name     string
	context  keytext.Context
	layout   *layout
	warnings []string
	misfit   bool
	release  func()
}

func (l *list) close() {
	if l.release != nil {
		l.release()
		l.release = nil
	}
}

func closeAll(lists []*list) {
	for _, l := range lists {
		l.close()
	}
}

func (l *list) warnOfMisfit(warning string) {
	if warning != "" {
		l.warnings, l.misfit = append(l.warnings, warning), true
	}
}

func (ls *Lists) open(source Source) (*list, error) {
	file, err := source.Open(source.Name)
	if err != nil {
		return nil, err
	}
	o := &ls.options
	text, release, err := decode(file, o.Zero)
	l := &list{chunker: chunker{src: text}, name: source.Name, release: func() {
		release()
		_ = file.Close() // it was only read
	}}
	l.context.RangePrefix = RangePrefix(source.Name)
	switch {
	case o.Zero:
		l.endings = zeroEnding
	case o.Place == InField, o.Place == InLines && o.Use == Records:
		l.endings = openEnding
	}
	if err == nil {
		err = ls.settle(l)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// settle looks ahead, as far as it must, for how to read a list.
func (ls *Lists) settle(l *list) error {
	o := &ls.options
	switch {
	case o.Place == InColumn:
		return ls.settleTable(l)
	case o.Use != Keys && (o.Place == InLines || o.Field != ""), o.Place == InLines && o.TypeGiven && o.Type == keytext.Text:
		return nil
	case o.Type == keytext.Digest && o.Place == InLines && l.context.RangePrefix != "": // there may be a million, and any other line is an error
		return nil
	}
	s, f, whole := l.look(sampleSize)
	if !whole && s.inconclusive(f) {
		s, f, whole = l.look(longSampleSize)
	}
	l.context.Adblock = f.adblock
	if o.Place == InField {
		return ls.settleJSON(l, s, f)
	}
	f.blank = f.blank && whole
	return ls.accept(l, f)
}

func (l *list) look(size int) (s *sample, f finding, whole bool) {
	text, whole := l.peek(size, nil)
	s = newSample(l.name, text, l.endings)
	return s, s.detect(), whole
}

// accept holds what a list of lines shows against the flags, and against the lists before it.
func (ls *Lists) accept(l *list, f finding) error {
	o := &ls.options
	switch {
	case f.blank:
	case f.refusal != nil && (!o.TypeGiven || f.place == InLines):
		return f.refusal
	case f.refusal != nil:
		l.warnOfMisfit(f.refusal.Error())
	case o.TypeGiven, o.Inherited && o.Type != keytext.Text && f.keys != keytext.Digest:
		if f.keys == keytext.Text && o.Type == keytext.Domain && f.syntax == "fields" {
			l.warnOfMisfit(strings.TrimSuffix(f.warning, keptWhole))
		}
	case o.Inherited && f.keys != o.Type && !f.weak:
		return fmt.Errorf("this looks like %s (%s), and the filter has %s; to add each whole line all the same, use --format lines", f.keys, f.syntax, o.Type)
	case !o.Inherited && ls.decided == nil:
		o.Type, ls.decided = f.keys, &f
		l.warnOfMisfit(f.warning)
	case !o.Inherited && f.keys != o.Type:
		return mismatch(f, *ls.decided)
	default:
		l.warnOfMisfit(f.warning)
	}
	return nil
}

// mismatch advises only a format in which every list keeps its keys.
func mismatch(this, before finding) error {
	problem := fmt.Sprintf("this looks like %s, and the lists before it like %s", this.keys, before.keys)
	switch {
	case this.keys == keytext.Digest || before.keys == keytext.Digest:
		return errors.New(problem + "; a filter holds one type of key, so build one of each")
	case this.weak || before.weak:
		return errors.New(problem + "; choose with --format domains or --format lines")
	}
	return errors.New(problem + "; if all are domains, choose with --format domains")
}

func (ls *Lists) settleJSON(l *list, s *sample, f finding) error {
	o := &ls.options
	switch {
	case f.refusal != nil && (f.place == InLines || o.Field == ""):
		return f.refusal
	case o.Field == "":
		return errors.New("say which field has the keys with --field")
	}
	p := parser{Options: Options{Place: InField, Field: o.Field, Use: Queries}}
	for _, line := range s.firstLines() {
		p.takeJSON(line)
	}
	if len(p.Keys) == 0 && f.place == InField {
		l.warnings = append(l.warnings, fmt.Sprintf("its first lines have no key at %q; their fields are: %s", o.Field, s.fieldList()))
	} else if o.guesses() && o.Type == keytext.Text {
		l.warnOfMisfit(cellWarning(p.Keys, "fields"))
	}
	return nil
}

func (ls *Lists) settleTable(l *list) (err error) {
	o := &ls.options
	var enough func([]byte) bool
	// Queries and records may come slowly, and then the first rows must do.
	if o.Use != Keys {
		enough = func(start []byte) bool {
			t, err := findLayout(newSplitter(start, tableEndings(start, l.endings)), o)
			return err == nil && len(t.keys) > 0 && (t.named || o.NoHeader || len(t.keys) > 1)
		}
	}
	start, _ := l.peek(sampleSize, enough)
	l.endings = tableEndings(start, l.endings)
	if o.Use == Keys {
		if f := newSample(l.name, start, l.endings).detect(); f.refusal != nil && f.place != InColumn {
			return f.refusal
		}
	}
	l.layout, err = findLayout(newSplitter(start, l.endings), o)
	if err != nil {
		return err
	}
	l.warnings = l.layout.warnings
	if o.guesses() && o.Type == keytext.Text {
		l.warnOfMisfit(cellWarning(l.layout.keys, "cells"))
	}
	return nil
}

// tableEndings takes a CR for content if the header ends in LF. Where rows end in CR, a quoted cell may hold an LF.
func tableEndings(start []byte, e endings) endings {
	s := newSplitter(start, e)
	if whole, _ := s.next(); e == anyEnding && len(whole) > 0 && whole[len(whole)-1] == '\n' {
		return lfEnding
	}
	return e
}
