/* A small program to profile: it makes up a shelf of books, then sorts or searches it.
 *
 *   cc -O2 -no-pie -Wl,-q -DVERSION=1 shelf.c -o shelf
 *   ./shelf sort|search [ROUNDS]
 *
 * Version 2 renames checksum() to shelf_digest(), and gives the hot function sort_range() a cut-off
 * below which it calls a new one, insertion_sort(). Every run of a workload does the same work. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef VERSION
#define VERSION 1
#endif
#if VERSION >= 2
#define checksum shelf_digest
#endif

/* Keeps each function whole and under its own name, so that profiles are easy to read. */
#ifdef __clang__
#define SEPARATE __attribute__((noinline))
#else
#define SEPARATE __attribute__((noipa))
#endif

enum { BOOKS = 2000, SLOTS = 4096, TITLE_SIZE = 12 };
enum binding { PAPERBACK, HARDBACK, LEATHER, SPIRAL, AUDIO, BRAILLE, BINDINGS };

struct book {
  char title[TITLE_SIZE];
  unsigned year, pages;
  enum binding binding;
};

typedef int comparison(const struct book *, const struct book *);

static struct book shelf[BOOKS];
static const struct book *by_hash[SLOTS];
static uint32_t seed = 1;

SEPARATE static unsigned next_random(unsigned below) {
  seed = seed * 1664525 + 1013904223;
  return (seed >> 8) % below;
}

SEPARATE static void make_book(struct book *book) {
  unsigned length = 3 + next_random(TITLE_SIZE - 4);
  for (unsigned i = 0; i < length; i++)
    book->title[i] = (char)('a' + next_random(8));
  book->title[length] = '\0';
  book->year = 1900 + next_random(125);
  book->pages = 40 + next_random(900);
  book->binding = next_random(4) ? PAPERBACK : (enum binding)next_random(BINDINGS);
}

SEPARATE void fill_shelf(void) {
  for (int i = 0; i < BOOKS; i++)
    make_book(&shelf[i]);
}

SEPARATE unsigned price(const struct book *book) {
  switch (book->binding) {
  case PAPERBACK:
    return 5 + book->pages / 100;
  case HARDBACK:
    return 12 + book->pages / 40;
  case LEATHER:
    return book->year < 1950 ? 300 : 80;
  case SPIRAL:
    return 3 + book->pages % 7;
  case AUDIO:
    return book->pages * 3 / 64;
  default:
    return book->pages + book->year / 100;
  }
}

SEPARATE static int compare_titles(const struct book *a, const struct book *b) {
  const char *left = a->title, *right = b->title;
  while (*left && *left == *right)
    left++, right++;
  return *left - *right;
}

SEPARATE static int compare_years(const struct book *a, const struct book *b) {
  if (a->year != b->year)
    return a->year < b->year ? -1 : 1;
  return compare_titles(a, b);
}

SEPARATE static int compare_prices(const struct book *a, const struct book *b) {
  int difference = (int)price(a) - (int)price(b);
  return difference ? difference : compare_years(a, b);
}

SEPARATE static void swap_books(struct book *a, struct book *b) {
  struct book kept = *a;
  *a = *b;
  *b = kept;
}

SEPARATE static int partition(struct book *books, int count, comparison *compare) {
  swap_books(&books[count / 2], &books[count - 1]);
  int smaller = 0;
  for (int i = 0; i < count - 1; i++)
    if (compare(&books[i], &books[count - 1]) < 0)
      swap_books(&books[i], &books[smaller++]);
  swap_books(&books[smaller], &books[count - 1]);
  return smaller;
}

#if VERSION >= 2
SEPARATE static void insertion_sort(struct book *books, int count, comparison *compare) {
  for (int i = 1; i < count; i++)
    for (int j = i; j > 0 && compare(&books[j], &books[j - 1]) < 0; j--)
      swap_books(&books[j], &books[j - 1]);
}
#endif

SEPARATE void sort_range(struct book *books, int count, comparison *compare) {
  while (count > 1) {
#if VERSION >= 2
    if (count <= 12) {
      insertion_sort(books, count, compare);
      return;
    }
#endif
    int middle = partition(books, count, compare);
    sort_range(books, middle, compare);
    books += middle + 1;
    count -= middle + 1;
  }
}

SEPARATE static unsigned hash_title(const char *title) {
  uint32_t hash = 2166136261U;
  while (*title)
    hash = (hash ^ (unsigned char)*title++) * 16777619;
  return hash % SLOTS;
}

SEPARATE void build_index(void) {
  memset(by_hash, 0, sizeof by_hash);
  for (int i = 0; i < BOOKS; i++) {
    unsigned slot = hash_title(shelf[i].title);
    while (by_hash[slot])
      slot = (slot + 1) % SLOTS;
    by_hash[slot] = &shelf[i];
  }
}

SEPARATE const struct book *find_in_index(const struct book *wanted) {
  for (unsigned slot = hash_title(wanted->title); by_hash[slot]; slot = (slot + 1) % SLOTS)
    if (compare_titles(by_hash[slot], wanted) == 0)
      return by_hash[slot];
  return NULL;
}

SEPARATE int find_position(const struct book *wanted, comparison *compare) {
  int low = 0, high = BOOKS;
  while (low < high) {
    int middle = (low + high) / 2, order = compare(&shelf[middle], wanted);
    if (order == 0)
      return middle;
    if (order < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

SEPARATE unsigned checksum(void) {
  unsigned sum = 0;
  for (int i = 0; i < BOOKS; i++) {
    for (const char *letter = shelf[i].title; *letter; letter++)
      sum = sum * 31 + (unsigned char)*letter;
    if (shelf[i].year < 1950)
      sum ^= price(&shelf[i]);
  }
  return sum;
}

SEPARATE static unsigned run_sort(void) {
  static comparison *const orders[] = {compare_years, compare_prices, compare_titles};
  unsigned result = 0;
  for (int i = 0; i < 3; i++) {
    sort_range(shelf, BOOKS, orders[i]);
    result += checksum();
  }
  return result;
}

SEPARATE static unsigned run_search(void) {
  sort_range(shelf, BOOKS, compare_titles);
  build_index();
  unsigned result = checksum();
  for (int i = 0; i < 10 * BOOKS; i++) {
    struct book wanted;
    make_book(&wanted);
    const struct book *found = find_in_index(&wanted);
    result += found ? price(found) : (unsigned)find_position(&wanted, compare_titles);
  }
  return result;
}

int main(int argc, char **argv) {
  int sorting = argc > 1 && strcmp(argv[1], "sort") == 0;
  if (!sorting && (argc < 2 || strcmp(argv[1], "search") != 0)) {
    fputs("usage: shelf sort|search [ROUNDS]\n", stderr);
    return 2;
  }
  unsigned result = 0;
  for (long rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 1; rounds > 0; rounds--) {
    fill_shelf();
    result += sorting ? run_sort() : run_search();
  }
  printf("%u\n", result);
  return 0;
}
