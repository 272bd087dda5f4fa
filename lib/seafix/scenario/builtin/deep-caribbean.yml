# The array and sources of deep-towed, in a measured ocean as deep as Huang et al.'s Indian Ocean.
# The profile is WOCE line A22, station 25 (17.96 N, 65.14 W, 21 August 1997; CCHDO, expocode
# 316N151_4), converted by TEOS-10 and thinned to 48 depths. Below its last row it is extended.
ocean:
  depth_m: 5223
  profile: [
    [3, 1543.42], [47, 1544.75], [51, 1544.32], [59, 1541.68], [71, 1539.88],
    [86, 1539.21], [90, 1538.05], [102, 1537.76], [124, 1535.83], [166, 1535.67],
    [174, 1534.21], [184, 1531.32], [214, 1528.81], [235, 1528.31], [251, 1526.38],
    [315, 1521.73], [347, 1520.88], [388, 1518.72], [394, 1517.80], [408, 1517.71],
    [422, 1515.40], [438, 1514.73], [444, 1512.79], [474, 1510.91], [489, 1508.65],
    [503, 1509.00], [531, 1508.18], [535, 1506.75], [553, 1505.16], [559, 1503.83],
    [563, 1501.82], [573, 1500.44], [585, 1499.35], [604, 1498.77], [622, 1496.92],
    [654, 1496.76], [688, 1495.25], [692, 1496.00], [717, 1493.56], [739, 1492.41],
    [880, 1492.22], [963, 1490.50], [1040, 1490.95], [1060, 1489.63], [1141, 1488.96],
    [1390, 1490.71], [2007, 1499.27], [4460, 1542.71],
  ]
  seabed:
    - {speed_m_s: 1600, density_g_cm3: 1.5, attenuation_db_wavelength: 0.2}
array:
  depth_m: 100
  offset_m: {start: 0, stop: 49.5, count: 100}
  response_error: 0
frequency_hz: {start: 200, stop: 300, count: 101}
source:
  range_m: {between: [1000, 50000]}
  depth_m: {between: [6, 67]}
  bearing_deg: {between: [0, 45]}
  level_spread_db: 0
  signal: coherent
snr_db: {between: [-10, 50]}
