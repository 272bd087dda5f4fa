# The SWellEx-96 site and its vertical array (Marine Physical Laboratory, Scripps), with the profile
# thinned to 25 depths. Attenuation is converted from dB/(m kHz) at each layer's middle speed.
ocean:
  depth_m: 216.5
  profile: [
    [0.0, 1521.94], [3.7, 1521.67], [10.1, 1518.77], [11.0, 1517.66], [12.0, 1512.32],
    [12.8, 1508.75], [14.3, 1505.06], [15.3, 1503.17], [17.9, 1500.42], [19.8, 1499.80],
    [24.5, 1496.71], [30.6, 1494.89], [32.6, 1493.81], [37.8, 1492.74], [71.7, 1489.86],
    [87.3, 1489.60], [94.6, 1489.07], [100.5, 1488.26], [113.6, 1487.66], [137.4, 1488.98],
    [161.3, 1489.01], [170.2, 1488.42], [181.8, 1488.61], [195.7, 1488.25], [216.5, 1488.26],
  ]
  seabed:
    - thickness_m: 23.5
      speed_m_s: 1572.368
      bottom_speed_m_s: 1593.016
      density_g_cm3: 1.76
      attenuation_db_wavelength: 0.317
    - thickness_m: 800
      speed_m_s: 1881
      bottom_speed_m_s: 3245.8
      density_g_cm3: 2.06
      attenuation_db_wavelength: 0.154
    - {speed_m_s: 5200, density_g_cm3: 2.66, attenuation_db_wavelength: 0.104}
array:
  depth_m: [
    94.125, 99.755, 105.38, 111.00, 116.62, 122.25, 127.88, 139.12, 144.74, 150.38, 155.99,
    161.62, 167.26, 172.88, 178.49, 184.12, 189.76, 195.38, 200.99, 206.62, 212.25,
  ]
frequency_hz: [112, 130, 148, 166, 201, 235, 283, 338, 388]
source:
  range_m: {between: [500, 10000]}
  depth_m: {between: [2, 200]}
