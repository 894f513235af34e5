"""A test case that merges texts."""

from harness import Case


class MergeCase(Case):
    def merge(self, *texts, options=(), status=0):
        """Writes the texts as the files a, b, c... and merges them to standard output."""
        names = [self.write(chr(ord("a") + i), text) for i, text in enumerate(texts)]
        return self.boltprof("merge", *options, *names, status=status)

    def assertMerges(self, texts, expected, options=()):
        """The same bytes in either order, and no message."""
        for ordered in (texts, texts[::-1]):
            done = self.merge(*ordered, options=options)
            self.assertEqual((done.stdout, done.stderr), (expected, ""))

    def assertRefused(self, texts, pattern, options=()):
        """Status 2, the message, and the old output untouched."""
        self.write("out", "old\n")
        done = self.merge(*texts, options=("-o", "out", *options), status=2)
        self.assertRegex(done.stderr, pattern)
        self.assertEqual(self.read("out"), "old\n")
