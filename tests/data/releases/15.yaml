---
header:
  profile-version: 1
  binary-name:     shelf
  binary-build-id: 60d088d1de37e3f8e164b653a33c3fd3ae372c00
  profile-flags:   [ lbr ]
  profile-origin:  branch profile reader
  profile-events:  ''
functions:
  - name:            '_init(*2)'
    fid:             1
    hash:            0xE0C039FB87CD7C8B
    exec:            1
    nblocks:         3
    blocks:
      - bid:             0
        insns:           4
        exec:            1
        succ:            [ { bid: 2, cnt: 1 }, { bid: 1, cnt: 0 } ]
  - name:            main
    fid:             2
    hash:            0x435F3B31A5E12D8B
    exec:            1
    nblocks:         13
    blocks:
      - bid:             0
        insns:           7
        exec:            1
        succ:            [ { bid: 1, cnt: 0 }, { bid: 3, cnt: 1 } ]
      - bid:             3
        insns:           8
        calls:           [ { off: 0x13, fid: 29, cnt: 1 } ]
        succ:            [ { bid: 11, cnt: 1 }, { bid: 4, cnt: 0 } ]
      - bid:             5
        insns:           5
        succ:            [ { bid: 8, cnt: 1 }, { bid: 6, cnt: 0 } ]
      - bid:             7
        insns:           5
        calls:           [ { off: 0xB, fid: 27, cnt: 1 } ]
        succ:            [ { bid: 2, cnt: 1 } ]
      - bid:             8
        insns:           3
        calls:           [ { off: 0x0, fid: 16, cnt: 1 } ]
        succ:            [ { bid: 9, cnt: 1 }, { bid: 10, cnt: 0 } ]
      - bid:             9
        insns:           4
        calls:           [ { off: 0x0, fid: 24, cnt: 1 } ]
        succ:            [ { bid: 7, cnt: 1 }, { bid: 8, cnt: 1 } ]
      - bid:             11
        insns:           2
        succ:            [ { bid: 5, cnt: 1 } ]
  - name:            _start
    fid:             3
    hash:            0x6844D80339E08D8C
    exec:            1
    nblocks:         1
    blocks:
      - bid:             0
        insns:           12
        exec:            1
        calls:           [ { off: 0x1B, fid: 0, cnt: 1 } ]
  - name:            'deregister_tm_clones/1(*2)'
    fid:             5
    hash:            0x2877050191430CF
    exec:            1
    nblocks:         6
    blocks:
      - bid:             0
        insns:           3
        exec:            1
        succ:            [ { bid: 3, cnt: 0 }, { bid: 1, cnt: 0 } ]
  - name:            'register_tm_clones/1(*2)'
    fid:             6
    hash:            0x8E4779780C4A1D5B
    exec:            1
    nblocks:         5
    blocks:
      - bid:             0
        insns:           8
        exec:            1
        succ:            [ { bid: 3, cnt: 0 }, { bid: 1, cnt: 0 } ]
  - name:            '__do_global_dtors_aux/1(*2)'
    fid:             7
    hash:            0xCB2DAF4C2338C31E
    exec:            1
    nblocks:         5
    blocks:
      - bid:             0
        insns:           3
        exec:            1
        succ:            [ { bid: 1, cnt: 0 }, { bid: 2, cnt: 1 } ]
      - bid:             2
        insns:           6
        calls:           [ { off: 0x4, fid: 5, cnt: 1 } ]
  - name:            'frame_dummy/1(*2)'
    fid:             8
    hash:            0xF9A72E5974C8CA88
    exec:            1
    nblocks:         2
    blocks:
      - bid:             0
        insns:           2
        exec:            1
        calls:           [ { off: 0x4, fid: 6, cnt: 1 } ]
  - name:            'next_random/1(*2)'
    fid:             9
    hash:            0xD71C49F5F8C3EEFC
    exec:            20801
    nblocks:         1
    blocks:
      - bid:             0
        insns:           8
        exec:            20801
  - name:            'make_book/1(*2)'
    fid:             10
    hash:            0x5FA7B7BD3E0728C5
    exec:            2000
    nblocks:         7
    blocks:
      - bid:             0
        insns:           11
        exec:            2000
        calls:           [ { off: 0x12, fid: 9, cnt: 2000 } ]
        succ:            [ { bid: 3, cnt: 0 }, { bid: 1, cnt: 2000 } ]
      - bid:             1
        insns:           4
        succ:            [ { bid: 2, cnt: 2000 } ]
      - bid:             2
        insns:           7
        calls:           [ { off: 0x9, fid: 9, cnt: 12376 } ]
        succ:            [ { bid: 2, cnt: 10376 }, { bid: 3, cnt: 2000 } ]
      - bid:             3
        insns:           16
        calls:           [ { off: 0xD, fid: 9, cnt: 2000 }, { off: 0x21, fid: 9, cnt: 2000 }, { off: 0x33, fid: 9, cnt: 2000 } ]
        succ:            [ { bid: 5, cnt: 425 }, { bid: 4, cnt: 1575 } ]
      - bid:             5
        insns:           9
        calls:           [ { off: 0x5, fid: 9, cnt: 425 } ]
  - name:            'compare_titles/1(*2)'
    fid:             11
    hash:            0x9502DBDE6F9ED5EA
    exec:            34714
    nblocks:         9
    blocks:
      - bid:             0
        insns:           5
        exec:            34714
        succ:            [ { bid: 1, cnt: 34714 }, { bid: 6, cnt: 0 } ]
      - bid:             1
        insns:           3
        succ:            [ { bid: 3, cnt: 75173 }, { bid: 2, cnt: 25344 } ]
      - bid:             3
        insns:           5
        succ:            [ { bid: 5, cnt: 9370 }, { bid: 4, cnt: 65803 } ]
      - bid:             4
        insns:           1
        succ:            [ { bid: 1, cnt: 65803 } ]
  - name:            'compare_years/1(*2)'
    fid:             12
    hash:            0x1C51B110B737A05F
    exec:            38250
    nblocks:         4
    blocks:
      - bid:             0
        insns:           3
        exec:            38250
        succ:            [ { bid: 2, cnt: 7542 }, { bid: 1, cnt: 30708 } ]
      - bid:             2
        insns:           1
        calls:           [ { off: 0x0, fid: 11, cnt: 7542 } ]
  - name:            'swap_books/1(*2)'
    fid:             13
    hash:            0x80788FDE7A69304D
    exec:            42259
    nblocks:         1
    blocks:
      - bid:             0
        insns:           9
        exec:            42259
  - name:            'partition/1(*2)'
    fid:             14
    hash:            0x9052BB2016054E24
    exec:            4471
    nblocks:         10
    blocks:
      - bid:             0
        insns:           24
        exec:            4471
        calls:           [ { off: 0x39, fid: 13, cnt: 4471 } ]
        succ:            [ { bid: 1, cnt: 0 }, { bid: 3, cnt: 4471 } ]
      - bid:             2
        insns:           12
        calls:           [ { off: 0x6, fid: 13, cnt: 4471 } ]
      - bid:             3
        insns:           6
        succ:            [ { bid: 4, cnt: 4471 } ]
      - bid:             4
        insns:           5
        calls:           [ { off: 0x6, fid: 11, cnt: 27172 }, { off: 0x6, fid: 12, cnt: 24208 }, { off: 0x6, fid: 18, cnt: 27785 } ]
        succ:            [ { bid: 5, cnt: 45848 }, { bid: 7, cnt: 33317 } ]
      - bid:             5
        insns:           3
        succ:            [ { bid: 6, cnt: 3132 }, { bid: 4, cnt: 42716 } ]
      - bid:             6
        insns:           3
        succ:            [ { bid: 2, cnt: 4471 } ]
      - bid:             7
        insns:           10
        calls:           [ { off: 0x17, fid: 13, cnt: 33317 } ]
        succ:            [ { bid: 4, cnt: 31978 }, { bid: 6, cnt: 1339 } ]
  - name:            fill_shelf
    fid:             16
    hash:            0xB951868D2621B83B
    exec:            1
    nblocks:         3
    blocks:
      - bid:             0
        insns:           6
        exec:            1
        succ:            [ { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           5
        calls:           [ { off: 0x7, fid: 10, cnt: 2000 } ]
        succ:            [ { bid: 1, cnt: 1999 }, { bid: 2, cnt: 1 } ]
  - name:            price
    fid:             17
    hash:            0x8C02A4F12A8010E8
    exec:            57937
    nblocks:         13
    blocks:
      - bid:             0
        insns:           2
        exec:            57937
        succ:            [ { bid: 7, cnt: 1883 }, { bid: 1, cnt: 56054 } ]
      - bid:             1
        insns:           5
        succ:            [ { bid: 6, cnt: 2059 }, { bid: 5, cnt: 1471 }, { bid: 4, cnt: 49614 }, { bid: 3, cnt: 1917 }, { bid: 2, cnt: 993 } ]
  - name:            'compare_prices/1(*2)'
    fid:             18
    hash:            0xED756A8B1854BB1F
    exec:            27785
    nblocks:         4
    blocks:
      - bid:             0
        insns:           13
        exec:            27785
        calls:           [ { off: 0xA, fid: 17, cnt: 27785 }, { off: 0x14, fid: 17, cnt: 27785 } ]
        succ:            [ { bid: 2, cnt: 14042 }, { bid: 1, cnt: 13743 } ]
      - bid:             2
        insns:           6
        calls:           [ { off: 0xA, fid: 12, cnt: 14042 } ]
  - name:            sort_range
    fid:             19
    hash:            0xBA367F4B5AAACC8
    exec:            4474
    nblocks:         6
    blocks:
      - bid:             0
        insns:           2
        exec:            4474
        succ:            [ { bid: 1, cnt: 2966 }, { bid: 2, cnt: 1508 } ]
      - bid:             2
        insns:           8
        succ:            [ { bid: 3, cnt: 1508 } ]
      - bid:             3
        insns:           16
        calls:           [ { off: 0x8, fid: 14, cnt: 4471 }, { off: 0x17, fid: 19, cnt: 4471 } ]
        succ:            [ { bid: 3, cnt: 2963 }, { bid: 4, cnt: 1508 } ]
  - name:            checksum
    fid:             23
    hash:            0xCE5E318440B54254
    exec:            3
    nblocks:         9
    blocks:
      - bid:             0
        insns:           7
        exec:            3
        succ:            [ { bid: 1, cnt: 3 } ]
      - bid:             1
        insns:           3
        succ:            [ { bid: 4, cnt: 0 }, { bid: 2, cnt: 6000 } ]
      - bid:             2
        insns:           2
        succ:            [ { bid: 3, cnt: 6000 } ]
      - bid:             3
        insns:           8
        succ:            [ { bid: 3, cnt: 31128 }, { bid: 4, cnt: 6000 } ]
      - bid:             4
        insns:           2
        succ:            [ { bid: 5, cnt: 2367 }, { bid: 6, cnt: 3633 } ]
      - bid:             5
        insns:           4
        calls:           [ { off: 0x3, fid: 17, cnt: 2367 } ]
        succ:            [ { bid: 6, cnt: 2367 } ]
      - bid:             6
        insns:           3
        succ:            [ { bid: 1, cnt: 5997 }, { bid: 7, cnt: 3 } ]
  - name:            'run_sort/1(*2)'
    fid:             24
    hash:            0x879FC5DC9ABEAB27
    exec:            1
    nblocks:         3
    blocks:
      - bid:             0
        insns:           9
        exec:            1
        succ:            [ { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           9
        calls:           [ { off: 0xF, fid: 19, cnt: 3 }, { off: 0x14, fid: 23, cnt: 3 } ]
        succ:            [ { bid: 1, cnt: 2 }, { bid: 2, cnt: 1 } ]
  - name:            '_fini(*2)'
    fid:             26
    hash:            0x1BAF73987B5EB9E1
    exec:            1
    nblocks:         1
    blocks:
      - bid:             0
        insns:           3
        exec:            1
...
