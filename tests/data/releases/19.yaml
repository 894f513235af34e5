---
header:
  profile-version: 1
  binary-name:     shelf
  binary-build-id: 60d088d1de37e3f8e164b653a33c3fd3ae372c00
  profile-flags:   [ lbr ]
  profile-origin:  branch profile reader
  profile-events:  ''
  dfs-order:       false
  hash-func:       xxh3
functions:
  - name:            _init
    fid:             1
    hash:            0xA4597C63995DE6B7
    exec:            1
    nblocks:         3
    blocks:
      - bid:             0
        insns:           4
        hash:            0xFB0019F549530000
        exec:            1
        succ:            [ { bid: 2, cnt: 1 }, { bid: 1, cnt: 0 } ]
      - bid:             2
        insns:           2
        hash:            0x27E309B7820012
  - name:            main
    fid:             2
    hash:            0xC51C000AFA2A69D1
    exec:            1
    nblocks:         13
    blocks:
      - bid:             0
        insns:           7
        hash:            0x7C00C6E8D6740000
        exec:            1
        succ:            [ { bid: 12, cnt: 0 }, { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           8
        hash:            0x49AF50418F080013
        calls:           [ { off: 0x13, fid: 29, cnt: 1 } ]
        succ:            [ { bid: 10, cnt: 1 }, { bid: 2, cnt: 0 } ]
      - bid:             3
        insns:           5
        hash:            0x69490E32E73D0045
        succ:            [ { bid: 6, cnt: 1 }, { bid: 11, cnt: 0 } ]
      - bid:             5
        insns:           4
        hash:            0xB8A790E6CD520060
        calls:           [ { off: 0x0, fid: 24, cnt: 1 } ]
        succ:            [ { bid: 8, cnt: 1 }, { bid: 6, cnt: 1 } ]
      - bid:             6
        insns:           3
        hash:            0xB9AEC8CA6860006D
        calls:           [ { off: 0x0, fid: 16, cnt: 1 } ]
        succ:            [ { bid: 5, cnt: 1 }, { bid: 7, cnt: 0 } ]
      - bid:             8
        insns:           5
        hash:            0x48636430271E0084
        calls:           [ { off: 0xB, fid: 27, cnt: 1 } ]
        succ:            [ { bid: 9, cnt: 1 } ]
      - bid:             9
        insns:           6
        hash:            0xD2FE98BDEE0096
      - bid:             10
        insns:           2
        hash:            0xB84387E25FC000A1
        succ:            [ { bid: 3, cnt: 1 } ]
  - name:            _start
    fid:             3
    hash:            0x980CB2458B121A5E
    exec:            1
    nblocks:         1
    blocks:
      - bid:             0
        insns:           12
        hash:            0xBAB2E25C0000
        exec:            1
        calls:           [ { off: 0x1B, fid: 0, cnt: 1 } ]
  - name:            'deregister_tm_clones/1'
    fid:             5
    hash:            0x520C8CC969D4685C
    exec:            1
    nblocks:         6
    blocks:
      - bid:             0
        insns:           3
        hash:            0x9A00CA5DDC360000
        exec:            1
        succ:            [ { bid: 4, cnt: 0 }, { bid: 1, cnt: 0 } ]
  - name:            'register_tm_clones/1'
    fid:             6
    hash:            0x6ABCAC20F9CDC59F
    exec:            1
    nblocks:         5
    blocks:
      - bid:             0
        insns:           8
        hash:            0x9A00851ACB310000
        exec:            1
        succ:            [ { bid: 3, cnt: 0 }, { bid: 1, cnt: 0 } ]
  - name:            '__do_global_dtors_aux/1'
    fid:             7
    hash:            0x883D710FDBE9A7B
    exec:            1
    nblocks:         5
    blocks:
      - bid:             0
        insns:           3
        hash:            0xBC003102B7B80000
        exec:            1
        succ:            [ { bid: 3, cnt: 0 }, { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           6
        hash:            0x82F6630C32000D
        calls:           [ { off: 0x4, fid: 5, cnt: 1 } ]
  - name:            'frame_dummy/1'
    fid:             8
    hash:            0xE3B745FE2C58AFA2
    exec:            1
    nblocks:         2
    blocks:
      - bid:             0
        insns:           2
        hash:            0x10789E320000
        exec:            1
        calls:           [ { off: 0x4, fid: 6, cnt: 1 } ]
  - name:            'next_random/1'
    fid:             9
    hash:            0x5E3DA937C6410524
    exec:            20801
    nblocks:         1
    blocks:
      - bid:             0
        insns:           8
        hash:            0xAD62E4B10000
        exec:            20801
  - name:            'make_book/1'
    fid:             10
    hash:            0xCC0FF73187A0A8A3
    exec:            2000
    nblocks:         7
    blocks:
      - bid:             0
        insns:           11
        hash:            0x2000A31179840000
        exec:            2000
        calls:           [ { off: 0x12, fid: 9, cnt: 2000 } ]
        succ:            [ { bid: 3, cnt: 0 }, { bid: 1, cnt: 2000 } ]
      - bid:             1
        insns:           4
        hash:            0xA492EC4D3E860020
        succ:            [ { bid: 2, cnt: 2000 } ]
      - bid:             2
        insns:           7
        hash:            0x9A7D1CCD3D230030
        calls:           [ { off: 0x9, fid: 9, cnt: 12376 } ]
        succ:            [ { bid: 2, cnt: 10376 }, { bid: 3, cnt: 2000 } ]
      - bid:             3
        insns:           16
        hash:            0xFC9400CC07530049
        calls:           [ { off: 0xD, fid: 9, cnt: 2000 }, { off: 0x21, fid: 9, cnt: 2000 }, { off: 0x33, fid: 9, cnt: 2000 } ]
        succ:            [ { bid: 6, cnt: 425 }, { bid: 4, cnt: 1575 } ]
      - bid:             4
        insns:           7
        hash:            0xCB5E860480089
      - bid:             6
        insns:           9
        hash:            0x183446316400A0
        calls:           [ { off: 0x5, fid: 9, cnt: 425 } ]
  - name:            'compare_titles/1'
    fid:             11
    hash:            0x22846DF410368EDD
    exec:            34714
    nblocks:         9
    blocks:
      - bid:             0
        insns:           5
        hash:            0xB20028E518AA0000
        exec:            34714
        succ:            [ { bid: 4, cnt: 34714 }, { bid: 8, cnt: 0 } ]
      - bid:             2
        insns:           5
        hash:            0x675CF57D62FA0010
        succ:            [ { bid: 7, cnt: 9370 }, { bid: 3, cnt: 65803 } ]
      - bid:             3
        insns:           1
        hash:            0xD19FF5FC7CDE0020
        succ:            [ { bid: 4, cnt: 65803 } ]
      - bid:             4
        insns:           3
        hash:            0x28F6EBCC2EFF0023
        succ:            [ { bid: 2, cnt: 75173 }, { bid: 5, cnt: 25344 } ]
      - bid:             5
        insns:           2
        hash:            0x3F2AD5FCE7002A
      - bid:             7
        insns:           4
        hash:            0x362A0248060030
  - name:            'compare_years/1'
    fid:             12
    hash:            0x9B12086EAFD191C0
    exec:            38250
    nblocks:         4
    blocks:
      - bid:             0
        insns:           3
        hash:            0xE00DF6BE73D0000
        exec:            38250
        succ:            [ { bid: 3, cnt: 7542 }, { bid: 1, cnt: 30708 } ]
      - bid:             1
        insns:           3
        hash:            0xB8E565ABB00008
      - bid:             3
        insns:           1
        hash:            0x7C3623240F0010
        calls:           [ { off: 0x0, fid: 11, cnt: 7542 } ]
  - name:            'swap_books/1'
    fid:             13
    hash:            0x6F428E290ECFC272
    exec:            42259
    nblocks:         1
    blocks:
      - bid:             0
        insns:           9
        hash:            0x88EFDA570000
        exec:            42259
  - name:            'partition/1'
    fid:             14
    hash:            0x745206B098F0F649
    exec:            4471
    nblocks:         10
    blocks:
      - bid:             0
        insns:           24
        hash:            0x5000241864860000
        exec:            4471
        calls:           [ { off: 0x39, fid: 13, cnt: 4471 } ]
        succ:            [ { bid: 9, cnt: 0 }, { bid: 1, cnt: 4471 } ]
      - bid:             1
        insns:           6
        hash:            0xDD8A03994E1C0047
        succ:            [ { bid: 4, cnt: 4471 } ]
      - bid:             3
        insns:           3
        hash:            0xF73783C952140060
        succ:            [ { bid: 6, cnt: 3132 }, { bid: 4, cnt: 42716 } ]
      - bid:             4
        insns:           5
        hash:            0xE3CE98EAAEA50069
        calls:           [ { off: 0x6, fid: 18, cnt: 27785 }, { off: 0x6, fid: 11, cnt: 27172 }, { off: 0x6, fid: 12, cnt: 24208 } ]
        succ:            [ { bid: 3, cnt: 45848 }, { bid: 5, cnt: 33317 } ]
      - bid:             5
        insns:           10
        hash:            0xD5DD8558834F0076
        calls:           [ { off: 0x17, fid: 13, cnt: 33317 } ]
        succ:            [ { bid: 4, cnt: 31978 }, { bid: 6, cnt: 1339 } ]
      - bid:             6
        insns:           3
        hash:            0xC4E3C54563B2009C
        succ:            [ { bid: 7, cnt: 4471 } ]
      - bid:             7
        insns:           12
        hash:            0xF8479A253E00A8
        calls:           [ { off: 0x6, fid: 13, cnt: 4471 } ]
  - name:            fill_shelf
    fid:             16
    hash:            0x845F1587219E0E29
    exec:            1
    nblocks:         3
    blocks:
      - bid:             0
        insns:           6
        hash:            0x3700436051190000
        exec:            1
        succ:            [ { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           5
        hash:            0x74815DF3D9F30018
        calls:           [ { off: 0x7, fid: 10, cnt: 2000 } ]
        succ:            [ { bid: 1, cnt: 1999 }, { bid: 2, cnt: 1 } ]
      - bid:             2
        insns:           4
        hash:            0x37A1EFBDEE0029
  - name:            price
    fid:             17
    hash:            0x33706AB323B9B074
    exec:            57937
    nblocks:         13
    blocks:
      - bid:             0
        insns:           2
        hash:            0x5E0015248B7E0000
        exec:            57937
        succ:            [ { bid: 12, cnt: 1883 }, { bid: 1, cnt: 56054 } ]
      - bid:             1
        insns:           5
        hash:            0x82972ABEDDA8000A
        succ:            [ { bid: 3, cnt: 2059 }, { bid: 5, cnt: 1471 }, { bid: 7, cnt: 49614 }, { bid: 9, cnt: 1917 }, { bid: 11, cnt: 993 } ]
      - bid:             3
        insns:           14
        hash:            0xA46C04A3750020
      - bid:             5
        insns:           4
        hash:            0xA4F8E584350050
      - bid:             7
        insns:           5
        hash:            0xA41899852C0060
      - bid:             9
        insns:           6
        hash:            0xA416D6852C0078
      - bid:             11
        insns:           5
        hash:            0xA4C9E129970090
      - bid:             12
        insns:           5
        hash:            0x978F3F852C00A2
  - name:            'compare_prices/1'
    fid:             18
    hash:            0xB64E4588D3FD937D
    exec:            27785
    nblocks:         4
    blocks:
      - bid:             0
        insns:           13
        hash:            0xAD0057C433110000
        exec:            27785
        calls:           [ { off: 0xA, fid: 17, cnt: 27785 }, { off: 0x14, fid: 17, cnt: 27785 } ]
        succ:            [ { bid: 3, cnt: 14042 }, { bid: 1, cnt: 13743 } ]
      - bid:             1
        insns:           4
        hash:            0xA7EBC8E72D0021
      - bid:             3
        insns:           6
        hash:            0x31AD33389B0030
        calls:           [ { off: 0xA, fid: 12, cnt: 14042 } ]
  - name:            sort_range
    fid:             19
    hash:            0xFB07330FA18BF8D0
    exec:            4474
    nblocks:         6
    blocks:
      - bid:             0
        insns:           2
        hash:            0x3300B6678B7E0000
        exec:            4474
        succ:            [ { bid: 5, cnt: 2966 }, { bid: 1, cnt: 1508 } ]
      - bid:             1
        insns:           8
        hash:            0xD197FC34CAC00005
        succ:            [ { bid: 2, cnt: 1508 } ]
      - bid:             2
        insns:           16
        hash:            0x38384C75D83E0017
        calls:           [ { off: 0x8, fid: 14, cnt: 4471 }, { off: 0x17, fid: 19, cnt: 4471 } ]
        succ:            [ { bid: 2, cnt: 2963 }, { bid: 3, cnt: 1508 } ]
      - bid:             3
        insns:           6
        hash:            0xD1FE98BDEE0049
      - bid:             5
        insns:           1
        hash:            0xAC16F5F3AF0058
  - name:            checksum
    fid:             23
    hash:            0x70B507C899B1A255
    exec:            3
    nblocks:         9
    blocks:
      - bid:             0
        insns:           7
        hash:            0xDE00053C2F8A0000
        exec:            3
        succ:            [ { bid: 1, cnt: 3 } ]
      - bid:             1
        insns:           3
        hash:            0x1A9B9DF307A00018
        succ:            [ { bid: 4, cnt: 0 }, { bid: 2, cnt: 6000 } ]
      - bid:             2
        insns:           2
        hash:            0x64DEB3237CDE0020
        succ:            [ { bid: 3, cnt: 6000 } ]
      - bid:             3
        insns:           8
        hash:            0xAF6686FA4C60028
        succ:            [ { bid: 3, cnt: 31128 }, { bid: 4, cnt: 6000 } ]
      - bid:             4
        insns:           2
        hash:            0xCEFBAF448B7E003D
        succ:            [ { bid: 8, cnt: 2367 }, { bid: 5, cnt: 3633 } ]
      - bid:             5
        insns:           3
        hash:            0xD2B95C5B52140046
        succ:            [ { bid: 1, cnt: 5997 }, { bid: 6, cnt: 3 } ]
      - bid:             6
        insns:           5
        hash:            0xAE5DC01F9004F
      - bid:             8
        insns:           4
        hash:            0xAAC9DAF98AE0060
        calls:           [ { off: 0x3, fid: 17, cnt: 2367 } ]
        succ:            [ { bid: 5, cnt: 2367 } ]
  - name:            'run_sort/1'
    fid:             24
    hash:            0x12D8B8FAA71883A2
    exec:            1
    nblocks:         3
    blocks:
      - bid:             0
        insns:           9
        hash:            0xB90017B2B2850000
        exec:            1
        succ:            [ { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           9
        hash:            0x667B24E0F157001E
        calls:           [ { off: 0xF, fid: 19, cnt: 3 }, { off: 0x14, fid: 23, cnt: 3 } ]
        succ:            [ { bid: 1, cnt: 2 }, { bid: 2, cnt: 1 } ]
      - bid:             2
        insns:           7
        hash:            0xB955D36048003E
  - name:            _fini
    fid:             26
    hash:            0x102897F13B3D1D18
    exec:            1
    nblocks:         1
    blocks:
      - bid:             0
        insns:           3
        hash:            0x9E4A4B800000
        exec:            1
...
