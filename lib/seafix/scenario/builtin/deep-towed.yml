# The simulated set-up of Huang et al., Electronics 14, 3053 (2025), sections 3.1 and 3.4.
# Their 30 m of sediment has the properties of the half-space, so it needs no layer here.
ocean:
  depth_m: 5000
  profile: munk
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
